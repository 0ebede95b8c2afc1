/** What each mode shows of the room. */

import {
  type BufferGeometry,
  DoubleSide,
  Group,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshBasicMaterial,
  type Object3D,
  RingGeometry,
} from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';

import { follow } from '../common/signal';
import { MARK_RADIUS_M, type Mode, type Walk } from '../walk';
import { clay } from './clay';
import { creases } from './creases';
import { dressed } from './dressing';
import { Photos } from './photos';
import type { Stage } from './stage';

const [ACCENT, INK] = ['#ffb454', '#20242c'];

function outline(edges: BufferGeometry[], color: string, opacity: number, depthTest = true): Object3D[] {
  const material = new LineBasicMaterial({ color, opacity, depthTest, transparent: true });
  return edges.length > 0 ? [new LineSegments(mergeGeometries(edges), material)] : [];
}

function marks(walk: Walk): Object3D[] {
  const material = new MeshBasicMaterial({ opacity: 0.75, transparent: true, side: DoubleSide });
  return walk.positions.map((photo) => {
    const ring = new Mesh(new RingGeometry(0.7 * MARK_RADIUS_M, MARK_RADIUS_M, 32), material);
    ring.position.copy(walk.markOf(photo));
    return ring;
  });
}

/** One shape of the room. */
class Looks {
  readonly photos: Photos;
  private readonly plain: Record<Exclude<Mode, 'dense'>, Object3D[]>;
  /** The model's edges, by which it is laid over a photo. */
  private readonly guides: Object3D[];
  private readonly marks: Object3D[];

  constructor(
    private readonly walk: Walk,
    onLoad: () => void,
  ) {
    const { room, spaces } = walk;
    const [edges, { space, parts, paints }] = [walk.surfaces.map(creases), dressed(walk)];
    const edgesOf = (isFurniture: boolean): BufferGeometry[] =>
      edges.filter((_, index) => room.surfaces[index].is_furniture === isFurniture);
    const furnished = clay(space, paints);
    this.plain = {
      panorama: outline(edges, '#8fa3bf', 0.8),
      // The furniture is still in the way here, so a trace of it shows.
      bare: [clay(spaces.bare, paints), ...outline(edgesOf(false), INK, 0.35), ...outline(edgesOf(true), INK, 0.13)],
      furnished: [furnished, ...outline(parts.map(creases), INK, 0.35)],
    };
    this.guides = outline(edges, '#3dff8a', 0.8, false);
    this.marks = marks(walk);
    this.photos = new Photos(walk, new Group().add(furnished.clone()), onLoad);
  }

  get shown(): Object3D[] {
    const { mode, isEditing } = this.walk;
    if (mode === 'bare' || mode === 'furnished') return [...this.plain[mode], ...this.marks];
    const photos = mode === 'dense' ? this.photos.dense() : this.photos.panorama();
    return photos ? [...photos, ...this.marks, ...(isEditing ? this.guides : [])] : this.plain.panorama;
  }

  dispose(): void {
    for (const object of [...Object.values(this.plain).flat(), ...this.guides, ...this.marks])
      if (object instanceof Mesh || object instanceof LineSegments) (object.geometry as BufferGeometry).dispose();
    this.photos.dispose();
  }
}

export async function showScenery(walk: Walk, stage: Stage): Promise<void> {
  const shown = new Group();
  stage.scene.add(shown);
  const show = (): void => {
    shown.clear().add(...looks.shown);
    stage.invalidate();
  };
  let looks = new Looks(walk, show);
  await looks.photos.ready();
  walk.reshaped.on(() => {
    looks.dispose();
    looks = new Looks(walk, show);
  });
  follow([walk.modeChanged, walk.reshaped, walk.editingChanged, walk.moved], show);
  showSelection(walk, stage);
}

function showSelection(walk: Walk, stage: Stage): void {
  const glaze = new MeshBasicMaterial({
    color: ACCENT,
    opacity: 0.17,
    transparent: true,
    side: DoubleSide,
    depthWrite: false,
  });
  const rim = new LineBasicMaterial({ color: ACCENT, transparent: true, depthTest: false });
  const shown = new Group();
  stage.scene.add(shown);
  walk.selectionChanged.on(() => {
    shown.clear();
    if (walk.selected !== null) {
      const surface = walk.surfaces[walk.selected];
      shown.add(new Mesh(surface, glaze), new LineSegments(creases(surface), rim));
    }
    stage.invalidate();
  });
}
