/** The furnished room as a client would see it. What is heard are plain boxes; here they get legs, backs and frames. */

import { Box3, BoxGeometry, BufferAttribute, type BufferGeometry, Vector3 } from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';

import { boundsIn, isOnWall, type Piece, piecesOf } from '../room/blueprint';
import type { Surface } from '../room/description';
import { Space } from '../room/space';
import type { Walk } from '../walk';

export type Paint = Pick<Surface, 'colour' | 'is_furniture'>;

const FRAME: Paint = { colour: [74, 78, 88], is_furniture: true };
const LEAF: Paint = { colour: [190, 148, 100], is_furniture: true };
/** In metres. */
const [LEG, TOP, BAR, PANE] = [0.045, 0.04, 0.06, 1.1];
const SEAT = { side: 0.44, height: 0.45, back: 0.86, beside: 0.56, behind: 0.9 };

function box(min: number[], max: number[]): Box3 {
  return new Box3(new Vector3().fromArray(min), new Vector3().fromArray(max));
}

/** The middles of the equal parts, each about `step` long, of a stretch. */
function middles(from: number, to: number, step: number): number[] {
  const count = Math.max(1, Math.round((to - from) / step));
  return Array.from({ length: count }, (_, index) => from + ((index + 0.5) * (to - from)) / count);
}

function table({ min, max }: Box3, floor: number): Box3[] {
  const inset = Math.min(0.08, (max.x - min.x) / 4, (max.y - min.y) / 4);
  const legs = [min.x + inset, max.x - inset - LEG].flatMap((x) =>
    [min.y + inset, max.y - inset - LEG].map((y) => box([x, y, floor], [x + LEG, y + LEG, max.z - TOP])),
  );
  return [box([min.x, min.y, max.z - TOP], max.toArray()), ...legs];
}

/** The slab of a box on the side toward which `back` points most. */
function side(whole: Box3, back: Vector3, thickness: number): Box3 {
  const [slab, axis] = [whole.clone(), Math.abs(back.x) > Math.abs(back.y) ? 'x' : 'y'] as const;
  if (back[axis] > 0) slab.min[axis] = slab.max[axis] - thickness;
  else slab.max[axis] = slab.min[axis] + thickness;
  return slab;
}

function chairs({ min, max }: Box3, floor: number, back: Vector3): Box3[] {
  const [stepX, stepY] = Math.abs(back.x) > Math.abs(back.y) ? [SEAT.behind, SEAT.beside] : [SEAT.beside, SEAT.behind];
  const chair = (x: number, y: number): Box3[] => {
    const half = SEAT.side / 2;
    const seat = box([x - half, y - half, floor], [x + half, y + half, floor + SEAT.height]);
    const rest = side(seat, back, TOP);
    [rest.min.z, rest.max.z] = [seat.max.z, floor + SEAT.back];
    return [...table(seat, floor), rest];
  };
  return middles(min.x, max.x, stepX).flatMap((x) => middles(min.y, max.y, stepY).flatMap((y) => chair(x, y)));
}

function sofa(whole: Box3, back: Vector3): Box3[] {
  const upTo = (slab: Box3, share: number): Box3 =>
    box(slab.min.toArray(), [slab.max.x, slab.max.y, whole.min.z + share * (whole.max.z - whole.min.z)]);
  const arms = [1, -1].map((sign) => upTo(side(whole, new Vector3(-back.y, back.x).multiplyScalar(sign), 0.16), 0.72));
  return [upTo(whole, 0.5), side(whole, back, 0.22), ...arms];
}

/** A wall's thing has its x along the wall, and its y up. */
function frame({ min, max }: Box3, hasPanes: boolean): Box3[] {
  const panes = hasPanes ? middles(min.x, max.x, PANE) : [];
  const posts = [min.x, max.x, ...panes.slice(1).map((x, index) => (x + panes[index]) / 2)];
  const [half, depth] = [BAR / 2, hasPanes ? 0.025 : 0.08];
  return [
    ...posts.map((x) => box([x - half, min.y, -depth], [x + half, max.y, depth])),
    ...(hasPanes ? [min.y, max.y] : [max.y]).map((y) =>
      box([min.x - half, y - half, -depth], [max.x + half, y + half, depth]),
    ),
  ];
}

function geometryOf(boxes: Box3[], { worldFromPiece }: Piece, paint: number): BufferGeometry {
  const solids = boxes.map((each) =>
    new BoxGeometry(...each.getSize(new Vector3()))
      .translate(...each.getCenter(new Vector3()).toArray())
      .toNonIndexed(),
  );
  const geometry = mergeGeometries(solids).deleteAttribute('normal').deleteAttribute('uv').applyMatrix4(worldFromPiece);
  const owners = new Float32Array(geometry.getAttribute('position').count).fill(paint);
  return geometry.setAttribute('surface', new BufferAttribute(owners, 1));
}

/** The geometry of each surface, then that of the frames, and the paint that the `surface` of each names. */
export function dressed(walk: Walk): { space: Space; parts: BufferGeometry[]; paints: Paint[] } {
  const { room, spaces } = walk;
  const [parts, pieces] = [[...walk.surfaces], piecesOf(room)];
  const paints: Paint[] = [...room.surfaces, FRAME];
  const classOf = (piece: Piece): string | null | undefined =>
    room.surfaces.find(({ name }) => name === piece.name)?.class;
  const middleOf = (piece: Piece): Vector3 => piece.bounds.getCenter(new Vector3()).applyMatrix4(piece.worldFromPiece);
  const tables = pieces.filter((piece) => classOf(piece) === 'table').map(middleOf);
  for (const piece of pieces) {
    const [index, [first], kind] = [
      room.surfaces.findIndex(({ name }) => name === piece.name),
      piece.parts,
      classOf(piece),
    ];
    if (index < 0) continue;
    if (isOnWall(first) && (kind === 'window' || ['door', 'opening'].includes(first.kind)))
      parts.push(geometryOf(frame(piece.bounds, kind === 'window'), piece, room.surfaces.length));
    if (first.kind === 'door') paints[index] = LEAF;
    if (first.kind !== 'box') continue;

    const [middle, pieceFromWorld] = [middleOf(piece), piece.worldFromPiece.clone().invert()];
    const floor = spaces.bare.groundUnder(middle) - first.centre[2];
    // A seat has its back where it is highest, or else away from a table nearby or from the room's middle.
    const boxes = piece.parts.map((part) => boundsIn(piece, part));
    const highest = boxes.reduce((best, each) => (each.max.z > best.max.z ? each : best));
    const faced = tables.find((place) => place.distanceTo(middle) < 2) ?? spaces.bare.bounds.getCenter(new Vector3());
    const own = piece.bounds.getCenter(new Vector3());
    const byHeight = highest.getCenter(new Vector3()).sub(own).setZ(0);
    const back =
      byHeight.length() > 0.1 && boxes.length < 4 ? byHeight : own.sub(faced.clone().applyMatrix4(pieceFromWorld));
    const size = piece.bounds.getSize(new Vector3());
    const solids = {
      table: () => boxes.flatMap((each) => table(each, floor)),
      chair: () => (boxes.length < 4 ? [piece.bounds] : boxes).flatMap((each) => chairs(each, floor, back)),
      sofa: () =>
        boxes.length === 1 && size.z > 0.6 && Math.min(size.x, size.y) > 0.6
          ? sofa(piece.bounds, back.multiply(size.x > size.y ? new Vector3(0, 1, 0) : new Vector3(1, 0, 0)))
          : boxes,
    };
    if (kind === 'table' || kind === 'chair' || kind === 'sofa')
      parts[index] = geometryOf(solids[kind](), piece, index);
  }
  return { space: new Space(parts), parts, paints };
}
