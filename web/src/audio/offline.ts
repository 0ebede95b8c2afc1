/** The page's own audio graph, rendered as fast as it can be and not to the headphones. */

import { MathUtils, Vector3 } from 'three';

import type { Responder } from '../responses/responder';
import type { Point, Room } from '../room/description';
import { facing } from '../room/frames';
import { FURNISHING, type Mode } from '../walk';
import { QUANTUM, RATE, VOICES } from './format';
import { Graph } from './graph';
import { Hearing } from './hearing';
import { monoBuffer } from './player';

/** Holds from its time until the next one's. */
export interface Step {
  time_s: number;
  mode: Mode;
  source: Point;
  listener: Point;
  yaw_deg: number;
  pitch_deg?: number;
}

export interface Take {
  /** What the source plays, at 48 kHz. The result is as long. */
  samples: Float32Array<ArrayBuffer>;
  /** The first is at time 0. */
  steps: Step[];
}

/** Returns the left and the right ear. Sample 0 is the moment at which the source's first sample leaves it. */
export async function renderOffline(
  room: Room,
  head: ArrayBuffer,
  responder: Responder,
  take: Take,
): Promise<Float32Array[]> {
  const spare = RATE / 4;
  const context = new OfflineAudioContext(2, take.samples.length + spare, RATE);
  const graph = await Graph.create(context, head);
  const hearing = new Hearing(graph, responder, VOICES);
  const enter = async (step: Step): Promise<void> => {
    const moment = {
      listener: new Vector3(...step.listener),
      worldFromListener: facing(MathUtils.degToRad(step.yaw_deg), MathUtils.degToRad(step.pitch_deg ?? 0)),
      sources: [{ voice: 0, position: new Vector3(...step.source) }],
      furnishing: FURNISHING[step.mode],
      speedOfSound: room.speed_of_sound_m_s,
    };
    hearing.pose(moment);
    hearing.update(moment);
    await hearing.settled();
  };

  const node = new AudioBufferSourceNode(context, { buffer: monoBuffer(take.samples) });
  graph.connect(node, 0);
  node.start();
  await enter(take.steps[0]);
  const later = take.steps.slice(1).map(async (step) => {
    await context.suspend((QUANTUM * Math.round((step.time_s * RATE + graph.latency) / QUANTUM)) / RATE);
    await enter(step);
    await context.resume();
  });
  const [rendered] = await Promise.all([context.startRendering(), ...later]);
  return [0, 1].map((ear) => rendered.getChannelData(ear).slice(graph.latency, graph.latency + take.samples.length));
}
