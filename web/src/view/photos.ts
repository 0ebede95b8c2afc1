/**
 * The photos, blended by how near each was taken.
 *
 * Near its camera a photo lies on its own relief. A step away that would tear, so it passes to the model, and further
 * away to the plain model with no photo. Each of these is a layer, drawn whole over those before it.
 */

import { CustomBlending, Group, MathUtils, Mesh, type Object3D, Quaternion, type ShaderMaterial } from 'three';
import { type BufferGeometry, Vector3 } from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';

import { fileOf, type Photo } from '../room/description';
import { loadTriangles } from '../room/mesh';
import type { Walk } from '../walk';
import { loadPanorama, projection } from './projection';

/** Between these distances from its camera, in metres, a photo leaves its relief, and then fades. */
const [LEAVES_RELIEF, FADES] = [
  [0.45, 0.9],
  [2, 3.5],
];
/** A layer with less weight is not drawn. */
const FAINT = 0.03;
const MOST_LOADED = 6;

/** What is drawn of one photo. */
interface Layers {
  panorama: Group;
  relief: Group;
  model: Group;
  dispose: () => void;
}

interface Entry {
  coming: Promise<unknown>;
  layers?: Layers;
}

type Solid = [BufferGeometry, () => ShaderMaterial];

/** Its depth is drawn first, so that only its front is blended. */
function layer(solids: Solid[]): Group {
  const meshes = (settings: object): Mesh[] =>
    solids.map(([geometry, material]) => new Mesh(geometry, Object.assign(material(), settings)));
  const [shapes, paints] = [meshes({ colorWrite: false }), meshes({ blending: CustomBlending })];
  const group = new Group().add(...shapes, ...paints);
  group.children.forEach((child, renderOrder) => Object.assign(child, { renderOrder, frustumCulled: false }));
  shapes[0].onBeforeRender = (renderer) => renderer.clearDepth();
  return group;
}

/** The first needs no blending, and so no depth of its own. */
function stack(weighted: [Object3D, number][]): Object3D[] {
  let total = 0;
  const shown = weighted.filter(([, weight]) => weight > FAINT);
  return shown.map(([object, weight], place) => {
    total += weight;
    object.renderOrder = place - shown.length;
    for (const child of object.children.filter((child) => child instanceof Mesh)) {
      const material = child.material as ShaderMaterial;
      if (material.blending === CustomBlending) material.uniforms.opacity.value = weight / total;
      if (!material.colorWrite) child.visible = place > 0;
    }
    return object;
  });
}

export class Photos {
  /** The latest to be wanted last. */
  private readonly loaded = new Map<Photo, Entry>();
  private readonly photos: Photo[];

  constructor(
    private readonly walk: Walk,
    private readonly plain: Group,
    private readonly onLoad: () => void,
  ) {
    this.photos = walk.room.photos.filter(({ is_placed }) => is_placed);
  }

  /** Of the photo that shows first. */
  async ready(): Promise<void> {
    await Promise.all(this.nearest().map(([photo]) => this.entry(photo).coming));
  }

  panorama(): Object3D[] | undefined {
    const layers = this.nearest().map(([photo]) => this.entry(photo).layers);
    return layers[0] && stack([[layers[0].panorama, 1]]);
  }

  dense(): Object3D[] {
    const near = this.nearest().flatMap(([photo, distance]) => {
      const { layers } = this.entry(photo);
      return layers ? { layers, distance, weight: (distance ** 2 + 0.05) ** -2 } : [];
    });
    const total = near.reduce((sum, { weight }) => sum + weight, 0);
    const weighted = near.toReversed().flatMap(({ layers, distance, weight }): [Object3D, number][] => {
      const [left, faded] = [LEAVES_RELIEF, FADES].map(([from, to]) => MathUtils.smoothstep(distance, from, to));
      const share = ((1 - faded) * weight) / total;
      return [
        [layers.model, share * left],
        [layers.relief, share * (1 - left)],
      ];
    });
    return stack([[this.plain, weighted.reduce((rest, [, weight]) => rest - weight, 1)], ...weighted]);
  }

  dispose(): void {
    for (const { layers } of this.loaded.values()) layers?.dispose();
  }

  /** The two nearest that are in sight or, with none in sight, the nearest, as though it were far away. */
  private nearest(): [Photo, number][] {
    const { listener, spaces } = this.walk;
    const all = this.photos.map((photo): [Photo, number] => [
      photo,
      listener.distanceTo(new Vector3(...photo.position)),
    ]);
    all.sort((a, b) => a[1] - b[1]);
    const seen = all.filter(([{ position }]) => !spaces.bare.isBlocked(listener, new Vector3(...position)));
    return seen.length > 0 ? seen.slice(0, 2) : all.slice(0, 1).map(([photo]) => [photo, FADES[1]]);
  }

  private entry(photo: Photo): Entry {
    const entry: Entry = this.loaded.get(photo) ?? {
      coming: this.load(photo).then((layers) => {
        entry.layers = layers;
        this.onLoad();
      }),
    };
    this.loaded.delete(photo);
    this.loaded.set(photo, entry);
    for (const [old, { layers }] of [...this.loaded].slice(0, -MOST_LOADED)) {
      layers?.dispose();
      this.loaded.delete(old);
    }
    return entry;
  }

  private async load({ files: [name, reliefName, backdropName], position, rotation }: Photo): Promise<Layers> {
    const { room, spaces, surfaces } = this.walk;
    const [photo, relief, backdrop] = await Promise.all([
      loadPanorama(fileOf(room, name)),
      reliefName ? loadTriangles(fileOf(room, reliefName)) : undefined,
      backdropName ? loadPanorama(fileOf(room, backdropName)) : undefined,
    ]);
    const projector = { photo, position: new Vector3(...position), worldFromCamera: new Quaternion(...rotation) };
    const [plain, shell] = [(): ShaderMaterial => projection(projector), spaces.bare.geometry];
    const pieces = surfaces.filter((_, index) => room.surfaces[index].is_furniture);
    const furniture = pieces.length > 0 ? mergeGeometries(pieces) : undefined;
    const before = (front?: BufferGeometry): Group =>
      layer([[shell, () => projection(projector, backdrop)], ...(front ? [[front, plain] satisfies Solid] : [])]);
    return {
      panorama: layer([[shell, plain]]),
      relief: before(relief),
      model: before(furniture),
      dispose: () => [photo, relief, backdrop, furniture].forEach((each) => each?.dispose()),
    };
  }
}
