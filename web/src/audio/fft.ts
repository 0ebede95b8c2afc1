/**
 * A complex Fourier transform for convolution, in place on interleaved real and imaginary parts. The bins come out in
 * bit-reversed order and go back in so, since multiplying spectra needs no other. Neither direction scales.
 */
export class Fft {
  private readonly turns: Float64Array;

  constructor(private readonly size: number) {
    this.turns = Float64Array.from({ length: size }, (_, at) =>
      (at % 2 === 0 ? Math.cos : Math.sin)((-2 * Math.PI * (at >> 1)) / size),
    );
  }

  forward(data: Float64Array): void {
    const { size, turns } = this;
    for (let half = size, stride = 2; half >= 2; half >>= 1, stride <<= 1) {
      for (let start = 0; start < 2 * size; start += 2 * half) {
        for (let a = start, turn = 0; a < start + half; a += 2, turn += stride) {
          const b = a + half;
          const real = data[a] - data[b];
          const imaginary = data[a + 1] - data[b + 1];
          data[a] += data[b];
          data[a + 1] += data[b + 1];
          data[b] = real * turns[turn] - imaginary * turns[turn + 1];
          data[b + 1] = real * turns[turn + 1] + imaginary * turns[turn];
        }
      }
    }
  }

  inverse(data: Float64Array): void {
    const { size, turns } = this;
    for (let half = 2, stride = size; half <= size; half <<= 1, stride >>= 1) {
      for (let start = 0; start < 2 * size; start += 2 * half) {
        for (let a = start, turn = 0; a < start + half; a += 2, turn += stride) {
          const b = a + half;
          const real = data[b] * turns[turn] + data[b + 1] * turns[turn + 1];
          const imaginary = data[b + 1] * turns[turn] - data[b] * turns[turn + 1];
          data[b] = data[a] - real;
          data[b + 1] = data[a + 1] - imaginary;
          data[a] += real;
          data[a + 1] += imaginary;
        }
      }
    }
  }
}
