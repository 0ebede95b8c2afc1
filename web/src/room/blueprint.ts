/** The geometry of a room's walls and things, and the changes that can be asked of them; see `room/src/file/change.rs`. */

import { Box3, MathUtils, Matrix4, Plane, type Ray, Vector2, Vector3 } from 'three';

import type { FloorPlan, Place, Point, Room, Section, Thing } from './description';
import { UP } from './frames';

export type Change =
  | { verb: 'add'; kind: Thing['kind']; keys: Record<string, string | number | number[]> }
  | { verb: 'remove'; name: string }
  | { verb: 'move'; name: string; by: Point }
  | { verb: 'resize'; name: string; size: number[] }
  | { verb: 'turn'; name: string; by_deg: number }
  | { verb: 'reclass'; name: string; class: string }
  | { verb: 'open'; name: string; open: number }
  | { verb: 'move_corner'; wall: string; to: Place }
  | { verb: 'move_wall'; wall: string; outward_m: number }
  | { verb: 'tape'; wall: string | null; length_m: number }
  | { verb: 'place_photo'; number: number; at: Place; turn_deg: number };

export interface Wall {
  name: string;
  /** The wall that begins where this one ends. */
  next: string;
  from: Vector2;
  to: Vector2;
  outward: Vector2;
  space: FloorPlan;
}

/** The boxes that share a name, or any other thing by itself. */
export interface Piece {
  name: string;
  parts: Thing[];
  /** Its own x runs along its first side. For what lies on a wall, its y is up. */
  worldFromPiece: Matrix4;
  bounds: Box3;
}

export function wallsOf(room: Room): Wall[] {
  return (room.blueprint?.spaces ?? []).flatMap((space) => {
    const corners = space.corners.map((corner) => new Vector2(...corner));
    const after = (index: number): number => (index + 1) % corners.length;
    const sense = Math.sign(corners.reduce((sum, corner, index) => sum + corner.cross(corners[after(index)]), 0));
    return corners.map((from, index) => {
      const to = corners[after(index)];
      const outward = new Vector2(to.y - from.y, from.x - to.x).setLength(sense);
      return { name: space.walls[index], next: space.walls[after(index)], from, to, outward, space };
    });
  });
}

export function heightAt({ along_deg, heights }: Section, place: Vector2): number {
  const along = place.clone().rotateAround(new Vector2(), -MathUtils.degToRad(along_deg)).x;
  const next = heights.findIndex(([at]) => at > along);
  if (next <= 0) return heights[next === 0 ? 0 : heights.length - 1][1];
  return MathUtils.mapLinear(along, heights[next - 1][0], heights[next][0], heights[next - 1][1], heights[next][1]);
}

export function isOnWall({ normal }: Thing): boolean {
  return Math.hypot(normal[0], normal[1]) > 0.9;
}

function frameOf(thing: Thing): Matrix4 {
  const normal = new Vector3(...thing.normal).setZ(0).normalize();
  const frame = isOnWall(thing)
    ? new Matrix4().makeBasis(UP.clone().cross(normal), UP, normal)
    : new Matrix4().makeRotationZ(MathUtils.degToRad(thing.yaw_deg));
  return frame.setPosition(...thing.centre);
}

/** Of one of its parts, along its own axes. */
export function boundsIn({ worldFromPiece }: Pick<Piece, 'worldFromPiece'>, part: Thing): Box3 {
  const own = new Box3().setFromCenterAndSize(new Vector3(), new Vector3(...part.size));
  return own.applyMatrix4(worldFromPiece.clone().invert().multiply(frameOf(part)));
}

export function piecesOf(room: Room): Piece[] {
  const byName = new Map<string, Thing[]>();
  for (const thing of room.blueprint?.things ?? []) byName.set(thing.name, [...(byName.get(thing.name) ?? []), thing]);
  return [...byName].map(([name, parts]) => {
    const worldFromPiece = frameOf(parts[0]);
    const bounds = parts.reduce((all, part) => all.union(boundsIn({ worldFromPiece }, part)), new Box3());
    return { name, parts, worldFromPiece, bounds };
  });
}

/** The corners of its first two sides, in order round them. */
export function cornersOf({ worldFromPiece, bounds: { min, max } }: Piece): Vector3[] {
  const corners = [min, new Vector3(max.x, min.y, min.z), new Vector3(max.x, max.y, min.z), min.clone().setY(max.y)];
  return corners.map((corner) => corner.clone().applyMatrix4(worldFromPiece));
}

/** As many numbers as the room file gives it. */
export function sizeOf({ parts, bounds }: Piece): number[] {
  const sides = ['box', 'bay'].includes(parts[0].kind) ? 3 : 2;
  return bounds.getSize(new Vector3()).toArray().slice(0, sides);
}

/** The door whose doorway a ray passes through, or meets, within so many metres. */
export function doorOn(room: Room, ray: Ray, reach: number): Thing | undefined {
  const isMet = ({ parts, worldFromPiece, bounds }: Piece): boolean => {
    const own = ray.clone().applyMatrix4(worldFromPiece.clone().invert());
    const point = parts[0].kind === 'door' && own.intersectPlane(new Plane(UP, 0), new Vector3());
    return !!point && point.distanceTo(own.origin) < reach && bounds.distanceToPoint(point) < 0.01;
  };
  return piecesOf(room).find(isMet)?.parts[0];
}

export function flat({ x, y }: Vector3): Vector2 {
  return new Vector2(x, y);
}

export function toCentimetres(length_m: number): number {
  return Math.round(100 * length_m) / 100;
}
