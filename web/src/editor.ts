import { type Sound, toIntegers } from './audio/sounds';
import { mapSounds } from './cast';
import { fetchJson, postJson } from './common/http';
import type { Change } from './room/blueprint';
import type { Material, Room, Surface, Use } from './room/description';
import { loadSurfaces } from './room/mesh';
import { FURNISHING, type Walk } from './walk';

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
  /** Each step waits for the one before, so that it starts from that one's result. */
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly walk: Walk) {}

  get edited(): Surface[] {
    return this.walk.room.surfaces.filter((surface) => surface.is_edited);
  }

  /** `null` goes back to what the room file has. */
  setMaterial(surfaces: Surface[], material: string | null): Promise<void> {
    // A material is chosen to be heard, and the panorama is dry.
    if (material && this.walk.mode === 'panorama') this.walk.setMode(this.walk.modes[this.walk.modes.length - 1]);
    return this.inTurn(() => this.postMaterial(surfaces, material));
  }

  change(change: Change): Promise<void> {
    return this.inTurn(async () => this.show(await postJson<Room>('change', change)));
  }

  /** The latest change to the shape. */
  undo(): Promise<void> {
    return this.inTurn(async () => this.show(await postJson<Room>('undo', 1)));
  }

  /** `null` puts the advice away. Without `people`, the server assumes a number. */
  advise(choice: (Use & { people: number | null }) | null): Promise<void> {
    return this.inTurn(async () => this.show(await postJson<Room>('advice', choice)));
  }

  applyTreatment(isApplied: boolean): Promise<void> {
    // Only these modes have the furniture that the advice counts on.
    if (FURNISHING[this.walk.mode] !== 'furnished') this.walk.setMode('furnished');
    return this.inTurn(() => this.postTreatment(isApplied));
  }

  /** News of a save reaches its own page too, and may come before the answer. */
  follow(room: Room): Promise<void> {
    return this.inTurn(() => this.show(room));
  }

  discard(): Promise<void> {
    return this.inTurn(async () => {
      if (this.walk.room.steps > 0) await this.show(await postJson<Room>('undo', this.walk.room.steps));
      this.walk.changeCast((cast) => cast.discard(this.walk.room));
      if (this.walk.room.advice?.is_applied) await this.postTreatment(false);
      if (this.edited.length > 0) await this.postMaterial(this.edited, null);
    });
  }

  /** It fails with status 409 if the room file has changed the same things meanwhile, unless it may `overrule` that. */
  save(overrule: boolean): Promise<void> {
    const { cast } = this.walk;
    return this.inTurn(async () => {
      const [changes, sent] = [cast.changes, [] as Sound[]];
      const sources = mapSounds(cast.isChanged ? changes : [], (sound) => {
        if (typeof sound.origin === 'string') return sound.origin;
        if (!sent.includes(sound)) sent.push(sound);
        return { recording: sent.indexOf(sound), name: sound.name };
      });
      const body = new FormData();
      body.append('request', JSON.stringify({ sources, overrule }));
      for (const sound of sent) body.append('recording', new Blob([toIntegers(await sound.samples())]));
      const room = await fetchJson<Room>('save', { method: 'POST', body });
      cast.settle(changes, room);
      // The files beside the room's have taken their place.
      cast.sounds = cast.sounds.filter(
        (sound) => !sent.includes(sound) || cast.sources.some((source) => source.sound === sound),
      );
      await this.show(room);
    });
  }

  private async show(room: Room): Promise<void> {
    const surfaces = room.scenery === this.walk.room.scenery ? undefined : await loadSurfaces(room);
    // The room has changed again meanwhile, and its news is on the way.
    if (surfaces && surfaces.length !== room.surfaces.length) return;
    this.walk.setRoom(room, surfaces);
  }

  private async postMaterial(surfaces: Surface[], material: string | null): Promise<void> {
    await this.show(await postJson<Room>('material', { surfaces: surfaces.map(({ name }) => name), material }));
  }

  private async postTreatment(isApplied: boolean): Promise<void> {
    await this.show(await postJson<Room>('treatment', isApplied));
  }

  private inTurn(step: () => void | Promise<void>): Promise<void> {
    const done = this.queue.then(step);
    this.queue = Promise.allSettled([done]);
    return done;
  }
}
