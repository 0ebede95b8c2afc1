import type { Source } from '../walk';
import { RATE } from './format';
import type { Graph } from './graph';
import type { Sound } from './sounds';

const FADE_S = 0.01;

interface Playing {
  sound: Sound;
  node: AudioBufferSourceNode;
  gain: GainNode;
}

/** Loops each source's sound into its input of the graph. */
export class Player {
  private readonly playing = new Map<number, Playing>();
  private readonly buffers = new WeakMap<Sound, AudioBuffer>();

  constructor(private readonly graph: Graph) {}

  update(sources: readonly Source[]): void {
    const sounding = sources.filter(({ isPlaying }) => isPlaying);
    for (const [voice, { sound, node, gain }] of this.playing) {
      if (sounding.some((source) => source.voice === voice && source.sound === sound)) continue;
      const now = this.graph.context.currentTime;
      gain.gain.setTargetAtTime(0, now, FADE_S);
      node.stop(now + 10 * FADE_S);
      this.playing.delete(voice);
    }
    for (const { voice, sound } of sounding) {
      if (!this.playing.has(voice)) this.playing.set(voice, this.start(voice, sound));
    }
  }

  private start(voice: number, sound: Sound): Playing {
    const { context } = this.graph;
    const buffer = this.buffers.get(sound) ?? monoBuffer(sound.samples());
    this.buffers.set(sound, buffer);
    const node = new AudioBufferSourceNode(context, { buffer, loop: true });
    const gain = new GainNode(context, { gain: 0 });
    this.graph.connect(node.connect(gain), voice);
    node.addEventListener('ended', () => gain.disconnect());
    const when = context.currentTime + 5 * FADE_S;
    gain.gain.setTargetAtTime(1, when, FADE_S / 4);
    node.start(when, sound.keepsTime ? when % buffer.duration : 0);
    return { sound, node, gain };
  }
}

export function monoBuffer(samples: Float32Array<ArrayBuffer>): AudioBuffer {
  const buffer = new AudioBuffer({ length: samples.length, sampleRate: RATE });
  buffer.copyToChannel(samples, 0);
  return buffer;
}
