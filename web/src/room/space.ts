import { Box3, type BufferGeometry, DoubleSide, Ray, Vector3 } from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';
import { MeshBVH } from 'three-mesh-bvh';

export interface Hit {
  point: Vector3;
  /** On the side from which the ray came. */
  normal: Vector3;
  distance: number;
  surface: number;
}

/** In a corner, being pushed off one surface leads into the next. */
const PUSHES = 4;
const MOST_STEPS = 400;

/** A mesh as something to point at and bump into. */
export class Space {
  readonly geometry: BufferGeometry;
  readonly bounds: Box3;
  private readonly bvh: MeshBVH;

  constructor(surfaces: BufferGeometry[]) {
    this.geometry = mergeGeometries(surfaces);
    this.bvh = new MeshBVH(this.geometry);
    this.bounds = this.bvh.getBoundingBox(new Box3());
  }

  cast(ray: Ray, reach = Infinity): Hit | null {
    const hit = this.bvh.raycastFirst(ray, DoubleSide, 0, reach);
    if (!hit?.face) return null;
    const { a, normal } = hit.face;
    if (normal.dot(ray.direction) > 0) normal.negate();
    return { point: hit.point, normal, distance: hit.distance, surface: this.geometry.getAttribute('surface').getX(a) };
  }

  isBlocked(from: Vector3, to: Vector3): boolean {
    const way = to.clone().sub(from);
    const length = way.length();
    return length > 0 && this.cast(new Ray(from, way.divideScalar(length)), length) !== null;
  }

  /** The distance to the nearest surface, up to `most`. */
  clearance(point: Vector3, most: number): number {
    return Math.min(this.bvh.closestPointToPoint(point, undefined, 0, most)?.distance ?? most, most);
  }

  /** The height of whatever lies under a point. */
  groundUnder(point: Vector3): number {
    return this.cast(new Ray(point, new Vector3(0, 0, -1)))?.point.z ?? this.bounds.min.z;
  }

  /** Where a ball ends up that is moved toward a point, gliding along whatever is in its way. */
  slide(from: Vector3, to: Vector3, radius: number): Vector3 {
    // Steps are shorter than the radius, so that none leaps over a surface.
    const way = to
      .clone()
      .sub(from)
      .clampLength(0, (MOST_STEPS * radius) / 2);
    const count = Math.ceil((2 * way.length()) / radius);
    const step = way.divideScalar(count);
    let at = from.clone();
    for (let taken = 0; taken < count; taken++) {
      // The bounds hold the ball in where a mesh has holes.
      const next = this.bounds.clampPoint(this.pushedClear(at.clone().add(step), radius), new Vector3());
      const isSqueezed = this.clearance(next, radius) < Math.min(0.9 * radius, this.clearance(at, radius));
      if (isSqueezed || this.isBlocked(at, next)) break;
      at = next;
    }
    return at;
  }

  private pushedClear(point: Vector3, radius: number): Vector3 {
    for (let push = 0; push < PUSHES; push++) {
      const nearest = this.bvh.closestPointToPoint(point, undefined, 0, radius);
      if (!nearest || nearest.distance >= radius) break;
      point.sub(nearest.point).setLength(radius).add(nearest.point);
    }
    return point;
  }
}
