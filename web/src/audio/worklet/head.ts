/** The listener's head as it turns, and the turning of an ambisonic field against it. */

import type { Point, Rotation } from '../../room/description';
import { AMBISONIC_CHANNELS, QUANTUM, RATE } from '../format';

/** The share of a gap that is closed in each quantum, for a time constant. */
export function easing(seconds: number): number {
  return 1 - Math.exp(-QUANTUM / (seconds * RATE));
}

const TURN = easing(0.005);
const SETTLED = 1e-6;
/** The first-order channels are Y, Z and X. */
const AXES = [1, 2, 0];
const R = Math.sqrt(3) / 2;
/** Each second-order harmonic is dᵀQd. These Q are orthogonal, with a squared norm of 1.5. */
const FORMS = [
  [0, R, 0, R, 0, 0, 0, 0, 0],
  [0, 0, 0, 0, 0, R, 0, R, 0],
  [-0.5, 0, 0, 0, -0.5, 0, 0, 0, 1],
  [0, 0, R, 0, 0, 0, R, 0, 0],
  [R, 0, 0, 0, -R, 0, 0, 0, 0],
];

export class Head {
  speedOfSound = 343.2;
  private wanted: Rotation = [0, 0, 0, 1];
  private orientation: Rotation | null = null;
  /** By rows. */
  private readonly listenerFromWorld = new Float64Array(9);
  private readonly before = new Float64Array(AMBISONIC_CHANNELS ** 2);
  private readonly after = new Float64Array(AMBISONIC_CHANNELS ** 2);

  turnTo(worldFromListener: Rotation): void {
    this.wanted = worldFromListener;
  }

  /** Once in each quantum. */
  advance(): void {
    const { wanted, orientation } = this;
    this.before.set(this.after);
    if (!orientation) {
      this.setOrientation([...wanted]);
      this.before.set(this.after);
      return;
    }
    // A quaternion and its negative are the same turn, and the nearer of them is the short way round.
    const sign = orientation.reduce((sum, value, at) => sum + value * wanted[at], 0) < 0 ? -1 : 1;
    if (orientation.every((value, at) => Math.abs(sign * wanted[at] - value) < SETTLED)) return;
    for (let at = 0; at < 4; at++) orientation[at] += TURN * (sign * wanted[at] - orientation[at]);
    this.setOrientation(orientation);
  }

  toOwnFrame(x: number, y: number, z: number, result: Point): void {
    const m = this.listenerFromWorld;
    for (let row = 0; row < 3; row++) result[row] = m[3 * row] * x + m[3 * row + 1] * y + m[3 * row + 2] * z;
  }

  /** Writes a quantum of a field in the room's frame as the head has it. A turn mixes only channels of one order. */
  turnField(field: Float32Array[], outputs: Float32Array[]): void {
    for (let row = 0; row < AMBISONIC_CHANNELS; row++) {
      const [order, output] = [Math.floor(Math.sqrt(row)), outputs[row].fill(0)];
      for (let column = order ** 2; column < (order + 1) ** 2; column++) {
        const [input, from] = [field[column], this.before[row * AMBISONIC_CHANNELS + column]];
        const slope = (this.after[row * AMBISONIC_CHANNELS + column] - from) / QUANTUM;
        for (let frame = 0; frame < QUANTUM; frame++) output[frame] += (from + slope * (frame + 1)) * input[frame];
      }
    }
  }

  private setOrientation(orientation: Rotation): void {
    this.orientation = orientation;
    const [x, y, z, w] = orientation;
    const s = 2 / (x * x + y * y + z * z + w * w);
    const m = this.listenerFromWorld;
    m.set([1 - s * (y * y + z * z), s * (x * y + w * z), s * (x * z - w * y)], 0);
    m.set([s * (x * y - w * z), 1 - s * (x * x + z * z), s * (y * z + w * x)], 3);
    m.set([s * (x * z + w * y), s * (y * z - w * x), 1 - s * (x * x + y * y)], 6);

    this.after[0] = 1;
    for (let row = 0; row < 3; row++) {
      for (let column = 0; column < 3; column++) {
        this.after[(1 + row) * AMBISONIC_CHANNELS + 1 + column] = m[3 * AXES[row] + AXES[column]];
      }
    }
    for (let row = 0; row < 5; row++) {
      for (let column = 0; column < 5; column++) {
        this.after[(4 + row) * AMBISONIC_CHANNELS + 4 + column] = overlap(FORMS[row], m, FORMS[column]) / 1.5;
      }
    }
  }
}

/** The inner product of mᵀ·turned·m and `form`. */
function overlap(turned: number[], m: Float64Array, form: number[]): number {
  let sum = 0;
  for (let a = 0; a < 9; a++) {
    if (turned[a] === 0) continue;
    for (let b = 0; b < 9; b++)
      sum += turned[a] * m[a - (a % 3) + Math.floor(b / 3)] * m[3 * (a % 3) + (b % 3)] * form[b];
  }
  return sum;
}
