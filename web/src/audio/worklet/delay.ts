import { QUANTUM } from '../format';

/** Half of it is enough for 460 m. */
const LENGTH = 1 << 17;
const TAPS = 16;
/** Delays are rounded to this share of a sample. The error is 60 dB down at 16 kHz, and less below. */
const PHASES = 1024;

/** A sinc under a Hann window, for each fraction of a sample. Linear interpolation would dull the treble. */
const KERNELS = Float32Array.from({ length: PHASES * TAPS }, (_, at) => {
  const x = Math.PI * ((at % TAPS) - (TAPS / 2 - 1) - Math.floor(at / TAPS) / PHASES);
  return x === 0 ? 1 : (Math.sin(x) / x) * Math.cos(x / TAPS) ** 2;
});

/** The sound on its way through the air. */
export class DelayLine {
  private readonly samples = new Float32Array(LENGTH);
  private now = 0;

  write(block: Float32Array, start: number): void {
    this.now = (this.now + QUANTUM) % LENGTH;
    for (let at = 0; at < QUANTUM; at++) this.samples[this.now + at] = block[start + at];
  }

  /** The sample from `delay` frames before a `frame` of the last quantum. */
  read(frame: number, delay: number): number {
    const steps = Math.round((this.now + frame + LENGTH - Math.min(Math.max(delay, TAPS), LENGTH / 2)) * PHASES);
    const first = Math.floor(steps / PHASES) - (TAPS / 2 - 1);
    const kernel = (steps % PHASES) * TAPS;
    let sum = 0;
    for (let tap = 0; tap < TAPS; tap++) sum += KERNELS[kernel + tap] * this.samples[(first + tap) & (LENGTH - 1)];
    return sum;
  }
}
