/** The direct sound: its time of flight, its fall with distance, and each ear's answer to its direction. */

import type { Point } from '../../room/description';
import { type Ears, QUANTUM, RATE } from '../format';
import { DelayLine } from './delay';
import { easing, type Head } from './head';

/** Positions come once a frame. Two such stages in a row turn the steps into a glide within about one. */
const GLIDE = easing(0.007);
/** A detour comes with a response, so in fewer and larger steps. */
const DETOUR_GLIDE = easing(0.08);
/** Gliding further than this at once would be a chirp. The sound is faded over from one place to the other instead. */
const LEAP_M = 0.6;
const LEAP_FADE = QUANTUM / (0.03 * RATE);
/** A source is no point, and gets no louder than at this distance. */
const NEAREST_M = 0.2;
const SETTLED_M = 1e-5;

function approach(point: Point, goal: Point, share: number): void {
  for (let axis = 0; axis < 3; axis++) {
    const gap = goal[axis] - point[axis];
    point[axis] = Math.abs(gap) < SETTLED_M ? goal[axis] : point[axis] + share * gap;
  }
}

/** Writes both delays and both filters, mixed from the four directions of the table that lie around this one. */
function lookUp({ azimuths, elevations, table }: Ears, [x, y, z]: Point, record: Float32Array): void {
  const step = (Math.atan2(y, x) / (2 * Math.PI) + 1) * azimuths;
  const ring = Math.min((Math.atan2(z, Math.hypot(x, y)) / Math.PI + 0.5) * (elevations - 1), elevations - 1.001);
  record.fill(0);
  for (let corner = 0; corner < 4; corner++) {
    const [column, row] = [Math.floor(step) + (corner & 1), Math.floor(ring) + (corner >> 1)];
    const weight = (1 - Math.abs(step - column)) * (1 - Math.abs(ring - row));
    const start = (row * azimuths + (column % azimuths)) * record.length;
    for (let at = 0; at < record.length; at++) record[at] += weight * table[start + at];
  }
}

/**
 * Adds a quantum of `signal` through `filter`, at a gain that runs from `from` to `to`. The signal begins a filter's
 * length earlier. Four frames are made at a time, so that each tap and each sample is fetched once for all of them.
 */
function addFiltered(output: Float32Array, signal: Float32Array, filter: Float32Array, from: number, to: number): void {
  const slope = (to - from) / QUANTUM;
  for (let frame = 0, taps = filter.length; frame < QUANTUM; frame += 4) {
    const newest = taps + frame;
    let sum0 = 0,
      sum1 = 0,
      sum2 = 0,
      sum3 = 0;
    let sample1 = signal[newest + 1],
      sample2 = signal[newest + 2],
      sample3 = signal[newest + 3];
    for (let tap = 0; tap < taps; tap++) {
      const weight = filter[tap];
      const sample0 = signal[newest - tap];
      sum0 += weight * sample0;
      sum1 += weight * sample1;
      sum2 += weight * sample2;
      sum3 += weight * sample3;
      sample3 = sample2;
      sample2 = sample1;
      sample1 = sample0;
    }
    output[frame] += (from + slope * (frame + 1)) * sum0;
    output[frame + 1] += (from + slope * (frame + 2)) * sum1;
    output[frame + 2] += (from + slope * (frame + 3)) * sum2;
    output[frame + 3] += (from + slope * (frame + 4)) * sum3;
  }
}

/** How the sound reaches the ears at one moment. */
class Arrival {
  readonly record: Float32Array;
  /** Each ear's part of the record. */
  readonly filters: Float32Array[];
  readonly direction: Point = [NaN, 0, 0];
  flight = 0;
  gain = 0;

  constructor(taps: number) {
    this.record = new Float32Array(2 + 2 * taps);
    this.filters = [0, 1].map((ear) => this.record.subarray(2 + ear * taps, 2 + (ear + 1) * taps));
  }
}

/** One unbroken course of the source, as seen from the listener. */
class Course {
  readonly goal: Point;
  private readonly eased: Point;
  private readonly offset: Point;
  private before: Arrival;
  private after: Arrival;
  private isNew = true;
  /** For each ear, the delayed sound of this quantum, after as much of the last as its filter reaches back. */
  private readonly signals: Float32Array[];

  constructor(
    private readonly ears: Ears,
    offset: Point,
    public presence: number,
  ) {
    [this.goal, this.eased, this.offset] = [[...offset], [...offset], [...offset]];
    [this.before, this.after] = [new Arrival(ears.taps), new Arrival(ears.taps)];
    this.signals = [0, 1].map(() => new Float32Array(ears.taps + QUANTUM));
  }

  render(line: DelayLine, head: Head, shift: Point, outputs: Float32Array[]): void {
    approach(this.eased, this.goal, GLIDE);
    approach(this.offset, this.eased, GLIDE);
    [this.before, this.after] = [this.after, this.before];
    this.aim(this.after, head, shift);
    if (this.isNew) this.aim(this.before, head, shift);
    this.isNew = false;

    const { before, after, ears } = this;
    const isTurning = before.direction.some((value, axis) => value !== after.direction[axis]);
    for (let ear = 0; ear < 2; ear++) {
      const signal = this.signals[ear];
      const [from, to] = [before.flight + before.record[ear], after.flight + after.record[ear]];
      signal.copyWithin(0, QUANTUM);
      for (let frame = 0; frame < QUANTUM; frame++) {
        const share = (frame + 1) / QUANTUM;
        const gain = before.gain + share * (after.gain - before.gain);
        signal[ears.taps + frame] = gain * line.read(frame, from + share * (to - from));
      }
      addFiltered(outputs[ear], signal, after.filters[ear], isTurning ? 0 : 1, 1);
      if (isTurning) addFiltered(outputs[ear], signal, before.filters[ear], 1, 0);
    }
  }

  private aim(arrival: Arrival, head: Head, shift: Point): void {
    const { offset } = this;
    head.toOwnFrame(offset[0] + shift[0], offset[1] + shift[1], offset[2] + shift[2], arrival.direction);
    const distance = Math.hypot(...arrival.direction);
    lookUp(this.ears, arrival.direction, arrival.record);
    arrival.flight = this.ears.lead + (RATE * distance) / head.speedOfSound;
    arrival.gain = (0.5 - 0.5 * Math.cos(Math.PI * this.presence)) / Math.max(distance, NEAREST_M);
  }
}

export class DirectSound {
  private readonly line = new DelayLine();
  private readonly shift: Point = [0, 0, 0];
  private wantedShift: Point = [0, 0, 0];
  private wanted: Point = [0, 0, 0];
  private course: Course | null = null;
  private leaving: Course | null = null;

  constructor(private readonly ears: Ears) {}

  moveTo(offset: Point): void {
    this.wanted = offset;
  }

  shiftBy(shift: Point): void {
    this.wantedShift = shift;
  }

  /** After a silence there is nothing to glide from. */
  rest(): void {
    this.course = this.leaving = null;
    approach(this.shift, this.wantedShift, 1);
  }

  render(block: Float32Array, start: number, head: Head, outputs: Float32Array[]): void {
    this.line.write(block, start);
    approach(this.shift, this.wantedShift, DETOUR_GLIDE);
    this.course ??= new Course(this.ears, this.wanted, 1);
    const [{ goal }, [x, y, z]] = [this.course, this.wanted];
    if (Math.hypot(x - goal[0], y - goal[1], z - goal[2]) < LEAP_M) {
      approach(goal, this.wanted, 1);
    } else if (!this.leaving) {
      [this.leaving, this.course] = [this.course, new Course(this.ears, this.wanted, 0)];
    }
    this.course.render(this.line, head, this.shift, outputs);
    if (this.leaving) {
      this.leaving.render(this.line, head, this.shift, outputs);
      const isGone = this.leaving.presence === 0;
      this.course.presence = Math.min(this.course.presence + LEAP_FADE, 1);
      this.leaving.presence = 1 - this.course.presence;
      if (isGone) this.leaving = null;
    }
  }
}
