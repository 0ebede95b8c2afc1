/** Making and measuring sound for the tests. */

import { readFileSync, writeFileSync } from 'node:fs';

import type { Page } from '@playwright/test';

import { RATE } from '../src/audio/format';
import type { Step } from '../src/audio/offline';

export type Ears = Float32Array[];

export function click(seconds: number): Float32Array {
  return new Float32Array(seconds * RATE).fill(0.25, 0, 1);
}

/** Through the page's own audio graph. */
export async function render(page: Page, samples: Float32Array, steps: Step[]): Promise<Ears> {
  return page.evaluate((take) => window.panaural.render({ ...take, samples: take.samples.slice() }), {
    samples,
    steps,
  });
}

export function floatWav(channels: Float32Array[]): Buffer {
  const [count, bytes] = [channels.length, 4 * channels.length * channels[0].length];
  const file = Buffer.alloc(44 + bytes);
  file.write('RIFF....WAVEfmt ....................data');
  const words = [
    [4, 36 + bytes],
    [16, 16],
    [20, 3 + (count << 16)],
    [24, RATE],
    [28, 4 * count * RATE],
    [32, 4 * count + (32 << 16)],
    [40, bytes],
  ];
  for (const [at, value] of words) file.writeUInt32LE(value, at);
  channels.forEach((channel, index) =>
    channel.forEach((sample, at) => file.writeFloatLE(sample, 44 + 4 * (at * count + index))),
  );
  return file;
}

export function writeWav(path: string, channels: Float32Array[]): string {
  writeFileSync(path, floatWav(channels));
  return path;
}

/** Of a stereo file of floats. */
export function readEars(path: string): Ears {
  const file = readFileSync(path);
  const start = file.indexOf('data') + 8;
  const length = file.readUInt32LE(start - 4) / 8;
  return [0, 1].map((ear) => Float32Array.from({ length }, (_, at) => file.readFloatLE(start + 8 * at + 4 * ear)));
}

export function levelDb(samples: Float32Array): number {
  return 10 * Math.log10(samples.reduce((sum, sample) => sum + sample * sample, 0));
}

export function peak(samples: Float32Array): number {
  return samples.reduce((most, sample) => Math.max(most, Math.abs(sample)), 0);
}

/** The first sample within 20 dB of the peak. */
export function onset(samples: Float32Array): number {
  const threshold = peak(samples) / 10;
  return samples.findIndex((sample) => Math.abs(sample) > threshold);
}

/** Falls by 6 dB an octave above 500 Hz, as speech about does. */
export function likeSpeech(samples: Float32Array): Float32Array {
  let level = 0;
  return samples.map((sample) => (level += ((2 * Math.PI * 500) / RATE) * (sample - level)));
}

/**
 * The strongest treble in a low tone, against the tone. Four differences in a row take 440 Hz down by 99 dB, and
 * leave a step in the signal three times its size.
 */
export function clickDb(samples: Float32Array): number {
  const difference = (signal: Float32Array): Float32Array =>
    signal.subarray(1).map((sample, at) => sample - signal[at]);
  return 20 * Math.log10(peak(difference(difference(difference(difference(samples))))) / 3 / peak(samples));
}
