/** Four bars that loop, in parts that fit together. Notes are short, with rests in which the room can be heard. */

import { RATE } from './format';

type Loop = Float32Array<ArrayBuffer>;
/** Gives the next sample of a note. */
type Voice = (seconds: number) => number;

/** A quaver at 100 beats a minute. */
const STEP_S = 0.3;
const STEPS = 32;
const FRAMES = Math.round(STEPS * STEP_S * RATE);
const RELEASE_S = 0.02;
/** A minor, F, C and G, as MIDI notes. */
const CHORDS = [
  [45, 52, 57, 60, 64],
  [41, 53, 57, 60, 65],
  [48, 55, 60, 64, 67],
  [43, 55, 59, 62, 67],
];
/** The step and the note. */
const MELODY = [
  [0, 76],
  [2, 72],
  [3, 74],
  [4, 76],
  [6, 69],
  [8, 72],
  [10, 69],
  [11, 72],
  [12, 77],
  [16, 76],
  [18, 79],
  [19, 76],
  [20, 72],
  [22, 76],
  [24, 74],
  [26, 71],
  [27, 74],
  [28, 67],
];

function hertz(note: number): number {
  return 440 * 2 ** ((note - 69) / 12);
}

function whiteNoise(): () => number {
  let state = 1;
  return () => (state = (Math.imul(state, 1664525) + 1013904223) | 0) / 2 ** 31;
}

/** Each call of `play` adds a note. One that runs past the end goes on at the start. */
function compose(score: (play: (step: number, steps: number, voice: Voice) => void) => void): Loop {
  const loop = new Float32Array(FRAMES);
  score((step, steps, voice) => {
    const [start, length] = [Math.round(step * STEP_S * RATE), Math.round(steps * STEP_S * RATE)];
    for (let at = 0; at < length; at++) {
      loop[(start + at) % FRAMES] += voice(at / RATE) * Math.min(1, (length - at) / (RELEASE_S * RATE));
    }
  });
  return loop;
}

/** A sum of decaying partials, each a multiple of the pitch, a level and a time constant. */
function struck(note: number, partials: number[][]): Voice {
  const modes = partials.map(([ratio, level, decay]) => {
    const [turn, loss] = [(2 * Math.PI * ratio * hertz(note)) / RATE, Math.exp(-1 / (decay * RATE))];
    return { pull: 2 * loss * Math.cos(turn), damp: loss * loss, now: level * Math.sin(turn), before: 0 };
  });
  return () => {
    let sum = 0;
    for (const mode of modes) {
      const next = mode.pull * mode.now - mode.damp * mode.before;
      mode.before = mode.now;
      mode.now = next;
      sum += mode.before;
    }
    return sum;
  };
}

/** A string that is plucked a seventh of the way along. Its higher partials are a little sharp, and die sooner. */
function plucked(note: number, count: number, level: number): Voice {
  const partial = (n: number): number[] => [
    n * (1 + 4e-5 * n * n),
    (level * Math.sin((Math.PI * n) / 7.3)) / n,
    1 / (2.5 + 0.7 * n),
  ];
  return struck(
    note,
    Array.from({ length: count }, (_, index) => partial(index + 1)),
  );
}

export function guitar(): Loop {
  return compose((play) => {
    CHORDS.forEach((chord, bar) => {
      [0, 2, 3, 4].forEach((string, step) => play(8 * bar + step, 1.3, plucked(chord[string], 28, 1)));
      chord.slice(1).forEach((note, string) => play(8 * bar + 5 + 0.04 * string, 0.7, plucked(note, 28, 0.7)));
    });
  });
}

export function bass(): Loop {
  return compose((play) => {
    CHORDS.forEach(([root], bar) => {
      for (const [step, steps, rise] of [
        [0, 2, 0],
        [3, 0.7, 0],
        [4, 1.5, 7],
      ]) {
        play(8 * bar + step, steps, plucked(root - (root > 44 ? 12 : 0) + rise, 10, 1));
      }
    });
  });
}

export function marimba(): Loop {
  const bar = [
    [1, 1, 0.16],
    [3.93, 0.45, 0.05],
    [9.2, 0.25, 0.015],
  ];
  return compose((play) => MELODY.forEach(([step, note]) => play(step, 2.5, struck(note, bar))));
}

export function drums(): Loop {
  const hiss = whiteNoise();
  const kick: Voice = (t) => Math.sin(2 * Math.PI * (52 * t + 2.2 * (1 - Math.exp(-t / 0.022)))) * Math.exp(-t / 0.07);
  const snare: Voice = (t) =>
    0.6 * hiss() * Math.exp(-t / 0.035) + 0.5 * Math.sin(2 * Math.PI * 190 * t) * Math.exp(-t / 0.03);
  let last = 0;
  const hat: Voice = (t) => -0.08 * (last - (last = hiss())) * Math.exp(-t / 0.012);
  return compose((play) => {
    for (let step = 0; step < STEPS - 1; step++) {
      play(step, 0.4, hat);
      if ([0, 3, 4].includes(step % 8)) play(step, 1.2, kick);
      if (step % 4 === 2) play(step, 0.8, snare);
    }
  });
}

export function claps(): Loop {
  const hiss = whiteNoise();
  let [low, band] = [0, 0];
  // Cupped hands ring at about 1.4 kHz.
  const clap: Voice = (t) => {
    const burst = hiss() * Math.exp(-t / 0.006);
    low += 0.18 * band;
    band += 0.18 * (burst - low - 0.7 * band);
    return band + 0.15 * burst;
  };
  return compose((play) => [2, 10, 18, 26].forEach((step) => play(step, 0.3, clap)));
}

export function noise(): Loop {
  const hiss = whiteNoise();
  // Low-passes two octaves apart, each half as strong as the one below, sum to about pink.
  const stages = [40, 160, 640, 2560, 10240].map((hz) => ({
    share: 1 - Math.exp((-2 * Math.PI * hz) / RATE),
    gain: hz ** -0.5,
    level: 0,
  }));
  const pink: Voice = (t) => {
    const white = hiss() * Math.min(1, t / 0.005);
    return stages.reduce((sum, stage) => sum + stage.gain * (stage.level += stage.share * (white - stage.level)), 0);
  };
  return compose((play) => [0, 8, 16, 24].forEach((step) => play(step, 3, pink)));
}

export function tone(): Loop {
  return new Float32Array(FRAMES).map((_, at) => Math.sin((2 * Math.PI * 440 * at) / RATE));
}
