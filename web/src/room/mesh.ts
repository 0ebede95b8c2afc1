import { BufferAttribute, BufferGeometry } from 'three';

import { fetchBytes } from '../common/http';
import { Packet } from '../common/packet';
import { fileOf, type Room } from './description';

interface Header {
  vertices: number;
  triangles: number;
}

function readTriangles(packet: Packet): BufferGeometry {
  const { vertices, triangles } = packet.header as Header;
  return new BufferGeometry()
    .setAttribute('position', new BufferAttribute(packet.floats(3 * vertices), 3))
    .setIndex(new BufferAttribute(packet.integers(3 * triangles), 1));
}

export async function loadTriangles(path: string): Promise<BufferGeometry> {
  return readTriangles(new Packet(await fetchBytes(path)));
}

/** The geometry of each of the room's surfaces, with no shared vertices. */
export async function loadSurfaces(room: Room): Promise<BufferGeometry[]> {
  const packet = new Packet(await fetchBytes(fileOf(room, 'model.bin')));
  const corners = readTriangles(packet).toNonIndexed().getAttribute('position').array;
  // Triangles come sorted by their surface.
  const owners = packet.integers((packet.header as Header).triangles);
  const surfaces: BufferGeometry[] = [];
  for (let start = 0, end = 1; end <= owners.length; end++) {
    if (owners[end] === owners[start]) continue;
    const position = new BufferAttribute(corners.subarray(9 * start, 9 * end), 3);
    const surface = new BufferAttribute(
      Float32Array.from({ length: position.count }, () => surfaces.length),
      1,
    );
    surfaces.push(new BufferGeometry().setAttribute('position', position).setAttribute('surface', surface));
    start = end;
  }
  return surfaces;
}
