import { MathUtils, Vector3 } from 'three';

import { facing, UP, yawOf } from '../room/frames';
import type { Walk } from '../walk';

export const WALKING_M_S = 1.4;
/** Starting and stopping take about this long, as they do on foot. */
const INERTIA_S = 0.08;
const MOST_PITCH = 1.45;

/** The listener on a screen, whom keys, mouse and fingers steer. */
export class Walker {
  private pitch = 0;
  private readonly velocity = new Vector3();
  /** What is left of a push, in the room's frame. */
  private readonly pushed = new Vector3();

  constructor(private readonly walk: Walk) {}

  /** To the left and upward, in radians. */
  turn(yaw: number, pitch: number): void {
    this.pitch = MathUtils.clamp(this.pitch + pitch, -MOST_PITCH, MOST_PITCH);
    this.walk.turnListener(facing(yawOf(this.walk.worldFromListener) + yaw, this.pitch));
  }

  /** Glides by so many metres ahead, to the left and up. */
  push(way: Vector3): void {
    this.pushed.add(this.inRoom(way));
  }

  /** `pace` is ahead, to the left and up, with 1 for a walk. */
  step(pace: Vector3, seconds: number): void {
    const share = 1 - Math.exp(-seconds / INERTIA_S);
    this.velocity.lerp(this.inRoom(pace).multiplyScalar(WALKING_M_S), share);
    const way = this.velocity.clone().multiplyScalar(seconds).addScaledVector(this.pushed, share);
    this.pushed.multiplyScalar(1 - share);
    if (way.length() > 1e-4) this.walk.moveListener(way.add(this.walk.listener));
  }

  private inRoom(way: Vector3): Vector3 {
    return way.clone().applyAxisAngle(UP, yawOf(this.walk.worldFromListener));
  }
}
