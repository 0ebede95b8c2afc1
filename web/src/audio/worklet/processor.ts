/**
 * The audio thread. Each input is a source. The first output is the direct sound at the two ears, and the second the
 * reflections, as ambisonics in the frame of the head.
 */

import {
  AMBISONIC_CHANNELS,
  type Command,
  DIRECT_CHANNEL,
  type Ears,
  PROCESSOR,
  QUANTUM,
  type Response,
} from '../format';
import { Convolver } from './convolver';
import { DirectSound } from './direct';
import { Head } from './head';

declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}
declare function registerProcessor(name: string, processor: typeof Processor): void;

interface Voice {
  input: number;
  convolver: Convolver;
  direct: DirectSound;
}

class Processor extends AudioWorkletProcessor {
  private readonly ears: Ears;
  private readonly head = new Head();
  private readonly voices: Voice[] = [];
  private readonly field = Array.from({ length: AMBISONIC_CHANNELS }, () => new Float32Array(QUANTUM));

  constructor(options: { processorOptions: Ears }) {
    super();
    this.ears = options.processorOptions;
    this.port.onmessage = ({ data }: MessageEvent<Command>) => this.obey(data);
  }

  process(inputs: Float32Array[][], [ears, turned]: Float32Array[][]): boolean {
    this.head.advance();
    for (const channel of this.field) channel.fill(0);
    for (const channel of ears) channel.fill(0);
    for (const { input, convolver, direct } of this.voices) {
      convolver.process(inputs[input].at(0));
      if (convolver.isIdle) {
        direct.rest();
        continue;
      }
      const { output, start } = convolver;
      direct.render(output[DIRECT_CHANNEL], start, this.head, ears);
      for (let channel = 0; channel < AMBISONIC_CHANNELS; channel++) {
        const [sum, samples] = [this.field[channel], output[channel]];
        for (let frame = 0; frame < QUANTUM; frame++) sum[frame] += samples[start + frame];
      }
    }
    this.head.turnField(this.field, turned);
    return true;
  }

  private obey(command: Command): void {
    if (command.type === 'pose') {
      this.head.turnTo(command.worldFromListener);
      this.head.speedOfSound = command.speedOfSound;
      for (const [voice, offset] of command.offsets) this.voice(voice).direct.moveTo(offset);
    } else if (command.type === 'response') {
      const { convolver, direct } = this.voice(command.voice);
      convolver.fadeTo(command.response);
      direct.shiftBy(command.response.shift);
    } else {
      this.port.postMessage('synced');
    }
  }

  private voice(input: number): Voice {
    const known = this.voices.find((voice) => voice.input === input);
    if (known) return known;
    // Freeing megabytes would pause this thread, so spent responses go back to the page.
    const release = ({ spectra }: Response): void => this.port.postMessage(spectra, [spectra.buffer]);
    const voice = { input, convolver: new Convolver(input, release), direct: new DirectSound(this.ears) };
    this.voices.push(voice);
    return voice;
  }
}

registerProcessor(PROCESSOR, Processor);
