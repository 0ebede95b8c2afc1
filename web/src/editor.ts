import { postJson } from './common/http';
import type { Material, Room, Surface } from './room/description';
import type { Walk } from './walk';

/** What such a surface is often made of, from hard to soft. These come first in a list, and fill a headset's menu. */
const LIKELY: Record<string, string[] | undefined> = {
  floor: ['ceramic_tile', 'concrete', 'linoleum', 'parquet', 'wood_floor', 'thin_carpet', 'carpet', 'thick_carpet'],
  ceiling: [
    'concrete',
    'plaster',
    'plasterboard_ceiling',
    'wood_ceiling',
    'acoustic_plaster',
    'perforated_metal',
    'acoustic_tile',
    'absorbent_tile',
  ],
  wall: ['plaster', 'brick', 'glass', 'plasterboard', 'wood_panel', 'bookshelf', 'heavy_curtain', 'acoustic_panel'],
  window: ['glass', 'window', 'double_glazing', 'blinds', 'light_curtain', 'curtain', 'heavy_curtain', 'opening'],
  opening: ['glass', 'door', 'plasterboard', 'curtain', 'heavy_curtain', 'opening'],
};
const LIKELY_FURNITURE = ['metal', 'table', 'cabinet', 'clutter', 'bookshelf', 'chair', 'leather_sofa', 'sofa'];

export function likelyMaterials(room: Room, surface: Surface): Material[] {
  const names = surface.is_furniture ? LIKELY_FURNITURE : (LIKELY[surface.class ?? 'wall'] ?? LIKELY_FURNITURE);
  return names.flatMap((name) => room.materials.filter((material) => material.name === name));
}

/** Changes to the room. The server holds them, and writes them to the room file when they are saved. */
export class Editor {
  constructor(private readonly walk: Walk) {}

  get edited(): Surface[] {
    return this.walk.room.surfaces.filter((surface) => surface.is_edited);
  }

  /** `null` goes back to what the room file has. */
  async setMaterial(surfaces: Surface[], material: string | null): Promise<void> {
    // A material is chosen to be heard, and the panorama is dry.
    if (material && this.walk.mode === 'panorama') this.walk.setMode(this.walk.modes[this.walk.modes.length - 1]);
    this.walk.setRoom(await postJson<Room>('material', { surfaces: surfaces.map(({ name }) => name), material }));
  }

  async discard(): Promise<void> {
    this.walk.placeSources();
    await this.setMaterial(this.edited, null);
  }

  /** It fails with status 409 if the room file has changed the same things meanwhile, unless it may `overrule` that. */
  async save(overrule: boolean): Promise<void> {
    const { walk } = this;
    const moved = { from: walk.placedSources, to: walk.sources.map(({ position }) => position.toArray()) };
    walk.setRoom(await postJson<Room>('save', { sources: walk.hasMovedSources ? moved : null, overrule }));
    walk.placeSources();
  }
}
