import { BufferGeometry, Triangle, Vector3 } from 'three';

/** Faces that meet at under 30° show no line between them. */
const SMOOTH_COSINE = Math.cos(Math.PI / 6);

/** The rims and creases of a mesh, as pairs of points. Unlike three's own, it does not rely on the winding of faces. */
export function creases(geometry: BufferGeometry): BufferGeometry {
  const corners = geometry.getAttribute('position');
  const lines = new Map<string, { ends: Vector3[]; normal: Vector3 }>();
  for (let first = 0; first < corners.count; first += 3) {
    const triangle = new Triangle().setFromAttributeAndIndices(corners, first, first + 1, first + 2);
    const [{ a, b, c }, normal] = [triangle, triangle.getNormal(new Vector3())];
    for (const ends of [
      [a, b],
      [b, c],
      [c, a],
    ]) {
      const key = ends
        .map((end) => end.toArray().join())
        .sort()
        .join();
      const other = lines.get(key);
      if (other && Math.abs(other.normal.dot(normal)) > SMOOTH_COSINE) lines.delete(key);
      else lines.set(key, { ends, normal });
    }
  }
  return new BufferGeometry().setFromPoints([...lines.values()].flatMap(({ ends }) => ends));
}
