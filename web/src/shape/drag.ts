/** What dragging a wall, a corner or a thing would do. The plan and the view share it. */

import { Vector2, Vector3 } from 'three';

import { type Change, cornersOf, flat, heightAt, isOnWall, type Piece, sizeOf } from '../room/blueprint';
import { toCentimetres, type Wall } from '../room/blueprint';
import type { Photo } from '../room/description';

const SMALLEST_M = 0.05;

/** From the way that the pointer has gone: the change, and a line through where the thing would be. */
export type Drag = (way: Vector3) => { change: Change; ghost: Vector3[] };

function upright({ space }: Wall, from: Vector2, to: Vector2): Vector3[] {
  const on = (place: Vector2, side: 'floor' | 'ceiling'): Vector3 =>
    new Vector3(place.x, place.y, heightAt(space[side], place));
  return [on(from, 'floor'), on(to, 'floor'), on(to, 'ceiling'), on(from, 'ceiling'), on(from, 'floor')];
}

function closed(corners: Vector3[]): Vector3[] {
  return [...corners, corners[0]];
}

export function dragWall(wall: Wall): Drag {
  return (way) => {
    const outward_m = toCentimetres(flat(way).dot(wall.outward));
    const [from, to] = [wall.from, wall.to].map((end) => end.clone().addScaledVector(wall.outward, outward_m));
    return { change: { verb: 'move_wall', wall: wall.name, outward_m }, ghost: upright(wall, from, to) };
  };
}

/** The one between two walls. */
export function dragCorner(before: Wall, after: Wall): Drag {
  return (way) => {
    const at = after.from.clone().add(flat(way));
    return {
      change: { verb: 'move_corner', wall: after.name, to: [toCentimetres(at.x), toCentimetres(at.y)] },
      ghost: [...upright(before, at, before.from), ...upright(after, at, after.to)],
    };
  };
}

/** What lies on a wall stays on it, and a door stays on the floor. */
export function dragPiece(piece: Piece): Drag {
  const [{ normal, kind }] = piece.parts;
  return (way) => {
    const by = isOnWall(piece.parts[0]) ? way.clone().projectOnPlane(new Vector3(...normal)) : way.clone();
    if (kind === 'door') by.z = 0;
    return {
      change: { verb: 'move', name: piece.name, by: [toCentimetres(by.x), toCentimetres(by.y), toCentimetres(by.z)] },
      ghost: closed(cornersOf(piece).map((corner) => corner.add(by))),
    };
  };
}

/** By its far corner, about its middle. */
export function dragSize(piece: Piece): Drag {
  return (way) => {
    const own = way.clone().transformDirection(piece.worldFromPiece.clone().invert()).multiplyScalar(way.length());
    const bounds = piece.bounds.clone().expandByVector(own.setZ(0));
    const size = sizeOf({ ...piece, bounds }).map((side) => Math.max(toCentimetres(side), SMALLEST_M));
    return { change: { verb: 'resize', name: piece.name, size }, ghost: closed(cornersOf({ ...piece, bounds })) };
  };
}

export function dragPhoto({ number, position }: Photo): Drag {
  return (way) => {
    const at = new Vector3(...position).add(way);
    const ghost = [-1, 1].flatMap((side) => [at.clone().setX(at.x + 0.2 * side), at.clone().setY(at.y + 0.2 * side)]);
    return { change: { verb: 'place_photo', number, at: [at.x, at.y], turn_deg: 0 }, ghost: closed(ghost) };
  };
}
