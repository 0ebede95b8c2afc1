import type { Quaternion, Vector3 } from 'three';

import type { Query, Responder } from '../responses/responder';
import type { Furnishing } from '../room/description';
import { BLOCK, FADE_BLOCKS, RATE } from './format';
import type { Graph } from './graph';
import { dry } from './response';
import { unpackAside } from './unpacker';

/** Responses that come faster than they can be faded to would be thrown away. */
const LEAST_INTERVAL_S = (FADE_BLOCKS * BLOCK) / RATE;
/** A head that merely sways changes no reflection audibly. */
const LEAST_MOVE_M = 0.04;
const RETRY_S = 0.5;

export interface Moment {
  listener: Vector3;
  worldFromListener: Quaternion;
  sources: readonly { voice: number; position: Vector3 }[];
  /** `null` is dry. */
  furnishing: Furnishing | null;
  speedOfSound: number;
}

interface Voice {
  /** What its response is for: `null` if it is dry, or must be asked for again. */
  query: Query | null;
  isDry: boolean;
  /** The time of the audio context before which it asks for no other. */
  restsUntil: number;
  asking: Promise<void> | null;
}

/**
 * Makes a graph follow a scene. The pose goes to the audio thread at once. Each source has at most one request for
 * reflections under way, and keeps those it has until newer ones come, so a slow or broken connection leaves no gap.
 */
export class Hearing {
  /** How many responses have been faded to. */
  responseCount = 0;
  private readonly voices = new Map<number, Voice>();

  /** Hearings that share a responder need different `firstVoice`s. */
  constructor(
    private readonly graph: Graph,
    private readonly responder: Responder,
    private readonly firstVoice = 0,
  ) {}

  pose({ listener, worldFromListener, sources, speedOfSound }: Moment): void {
    this.graph.send({
      type: 'pose',
      worldFromListener: worldFromListener.toArray(),
      speedOfSound,
      offsets: sources.map(({ voice, position }) => [voice, position.clone().sub(listener).toArray()]),
    });
  }

  /** Asks for whatever reflections are out of date. Call it in every frame. */
  update({ listener, sources, furnishing }: Moment): void {
    for (const { voice: index, position } of sources) {
      const voice = this.voices.get(index) ?? this.newVoice(index);
      if (!furnishing) {
        this.makeDry(index, voice);
        continue;
      }
      if (voice.asking || this.graph.context.currentTime < voice.restsUntil) continue;
      const place = this.responder.standIn(listener, position).clone();
      const query = { voice: this.firstVoice + index, furnishing, source: position.clone(), listener: place };
      if (!voice.query || differs(voice.query, query)) voice.asking = this.ask(index, voice, query);
    }
  }

  /** The room has changed, so that no response holds any more. */
  forget(): void {
    for (const voice of this.voices.values()) voice.query = null;
  }

  /** Resolves when all that was asked for has reached the audio thread. */
  async settled(): Promise<void> {
    for (const { asking } of this.voices.values()) await asking;
    await this.graph.synced();
  }

  private newVoice(index: number): Voice {
    const voice = { query: null, isDry: false, restsUntil: 0, asking: null };
    this.voices.set(index, voice);
    this.makeDry(index, voice);
    return voice;
  }

  private makeDry(index: number, voice: Voice): void {
    if (!voice.isDry) this.graph.send({ type: 'response', voice: index, response: dry() });
    [voice.isDry, voice.query] = [true, null];
  }

  private async ask(index: number, voice: Voice, query: Query): Promise<void> {
    [voice.query, voice.restsUntil] = [query, this.graph.context.currentTime + LEAST_INTERVAL_S];
    try {
      const response = await unpackAside(await this.responder.respond(query));
      // If the mode or the room has changed meanwhile, it is for neither.
      if (voice.query === query) {
        this.graph.send({ type: 'response', voice: index, response });
        voice.isDry = false;
        this.responseCount++;
      }
    } catch {
      // The responder tells the user.
      [voice.query, voice.restsUntil] = [null, this.graph.context.currentTime + RETRY_S];
    }
    voice.asking = null;
  }
}

function differs(old: Query, now: Query): boolean {
  const moved = old.source.distanceTo(now.source) + old.listener.distanceTo(now.listener);
  return old.furnishing !== now.furnishing || moved > LEAST_MOVE_M;
}
