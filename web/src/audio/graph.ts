/**
 * The audio graph:
 *
 *     sources ─ worklet ─┬─ direct sound ───────────────────┬─ volume ─ soft clipper ─ headphones
 *                        └─ reflections ─ binaural decoder ─┘
 */

import { Packet } from '../common/packet';
import { AMBISONIC_CHANNELS, BLOCK, type Command, type Ears, PROCESSOR, RATE, VOICES } from './format';
import processorUrl from './worklet/processor?worker&url';

interface Header {
  azimuths: number;
  elevations: number;
  taps: number;
  decoder_taps: number;
  decoder_lead: number;
}

/** The clipper leaves all below this level untouched, and takes in up to `HEADROOM` times full scale. */
const KNEE = 0.8;
const HEADROOM = 4;

export class Graph {
  /** The frames by which all that is heard lags behind the recordings. */
  readonly latency: number;
  private readonly worklet: AudioWorkletNode;
  private readonly volume: GainNode;
  private readonly syncs: (() => void)[] = [];

  static async create(context: BaseAudioContext, head: ArrayBuffer): Promise<Graph> {
    if (!isSecureContext) throw new Error('Browsers play this sound only over HTTPS, or from localhost.');
    await context.audioWorklet.addModule(processorUrl);
    return new Graph(context, new Packet(head));
  }

  private constructor(
    readonly context: BaseAudioContext,
    head: Packet,
  ) {
    const { azimuths, elevations, taps, decoder_taps, decoder_lead } = head.header as Header;
    const table = head.floats(azimuths * elevations * (2 + 2 * taps));
    const ears: Ears = { azimuths, elevations, taps, table, lead: decoder_lead };
    this.latency = 2 * BLOCK + decoder_lead;
    this.worklet = new AudioWorkletNode(context, PROCESSOR, {
      numberOfInputs: VOICES,
      numberOfOutputs: 2,
      outputChannelCount: [2, AMBISONIC_CHANNELS],
      channelCount: 1,
      channelCountMode: 'explicit',
      processorOptions: ears,
    });
    this.worklet.port.onmessage = ({ data }) => {
      if (data === 'synced') this.syncs.shift()?.();
    };
    this.volume = new GainNode(context, { gain: 1 / HEADROOM });
    this.worklet.connect(this.volume, 0);
    this.connectDecoder(head.floats(2 * AMBISONIC_CHANNELS * decoder_taps), decoder_taps);
    this.volume.connect(new WaveShaperNode(context, { curve: softClip() })).connect(context.destination);
  }

  connect(node: AudioNode, voice: number): void {
    node.connect(this.worklet, 0, voice);
  }

  send(command: Command): void {
    this.worklet.port.postMessage(command, command.type === 'response' ? [command.response.spectra.buffer] : []);
  }

  /** Resolves when the audio thread has all that was sent. */
  synced(): Promise<void> {
    this.send({ type: 'sync' });
    return new Promise((resolve) => this.syncs.push(resolve));
  }

  setVolume(decibels: number): void {
    this.volume.gain.setTargetAtTime(10 ** (decibels / 20) / HEADROOM, this.context.currentTime, 0.02);
  }

  private connectDecoder(filters: Float32Array<ArrayBuffer>, taps: number): void {
    const splitter = new ChannelSplitterNode(this.context, { numberOfOutputs: AMBISONIC_CHANNELS });
    this.worklet.connect(splitter, 1);
    for (let channel = 0; channel < AMBISONIC_CHANNELS; channel++) {
      const buffer = new AudioBuffer({ numberOfChannels: 2, length: taps, sampleRate: RATE });
      for (const ear of [0, 1])
        buffer.copyToChannel(filters.subarray((ear * AMBISONIC_CHANNELS + channel) * taps), ear);
      const convolver = new ConvolverNode(this.context, { buffer, disableNormalization: true });
      splitter.connect(convolver, channel).connect(this.volume);
    }
  }
}

function softClip(): Float32Array<ArrayBuffer> {
  const half = 1024;
  return Float32Array.from({ length: 2 * half + 1 }, (_, at) => {
    const level = HEADROOM * (at / half - 1);
    const over = Math.abs(level) - KNEE;
    return over <= 0 ? level : Math.sign(level) * (KNEE + (1 - KNEE) * Math.tanh(over / (1 - KNEE)));
  });
}
