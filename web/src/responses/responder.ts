import type { Vector3 } from 'three';

import type { Signal } from '../common/signal';
import type { Furnishing } from '../room/description';

export interface Query {
  voice: number;
  furnishing: Furnishing;
  source: Vector3;
  listener: Vector3;
}

/** Where reflections come from: the simulator, or the files of an exported site. */
export interface Responder {
  /** What is wrong, for the user to see, or `null` when all is well again. */
  readonly trouble: Signal<string | null>;
  /** The place whose reflections a listener gets. */
  standIn(listener: Vector3, source: Vector3): Vector3;
  /** The packet of a response. The listener must be a stand-in. */
  respond(query: Query): Promise<ArrayBuffer>;
}
