/** Reads what `walkthrough/packet.rs` writes: the length of a JSON header, the header, and arrays. */
export class Packet {
  readonly header: unknown;
  private offset: number;

  constructor(private readonly buffer: ArrayBuffer) {
    const length = new DataView(buffer).getUint32(0, true);
    this.header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, length)));
    this.offset = 4 + length;
  }

  floats(count: number): Float32Array<ArrayBuffer> {
    return new Float32Array(this.buffer, this.advance(4 * count), count);
  }

  integers(count: number): Uint32Array<ArrayBuffer> {
    return new Uint32Array(this.buffer, this.advance(4 * count), count);
  }

  bytes(count: number): Int8Array<ArrayBuffer> {
    return new Int8Array(this.buffer, this.advance(count), count);
  }

  private advance(bytes: number): number {
    this.offset += bytes;
    return this.offset - bytes;
  }
}
