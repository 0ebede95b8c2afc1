/**
 * The scene is in the room's own frame: +z up, and a listener who faces +x at yaw 0, with +y to the left. A camera of
 * three.js, and WebXR's space, have +y up and look along -z. This is the one place where the two meet.
 */

import { Euler, Matrix4, Quaternion, Vector3 } from 'three';

export const UP = new Vector3(0, 0, 1);

export const LISTENER_FROM_VIEW = new Quaternion().setFromRotationMatrix(
  new Matrix4().makeBasis(new Vector3(0, -1, 0), UP, new Vector3(-1, 0, 0)),
);
export const VIEW_FROM_LISTENER = LISTENER_FROM_VIEW.clone().invert();

/** Yaw turns to the left and pitch upward, both in radians. */
export function facing(yaw: number, pitch: number): Quaternion {
  return new Quaternion().setFromEuler(new Euler(0, -pitch, yaw, 'ZYX'));
}

export function yawOf(worldFromListener: Quaternion): number {
  const ahead = new Vector3(1, 0, 0).applyQuaternion(worldFromListener);
  return Math.atan2(ahead.y, ahead.x);
}
