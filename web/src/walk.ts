import { type BufferGeometry, Quaternion, type Ray, Vector3 } from 'three';

import { BUILT_IN, type Sound } from './audio/sounds';
import { Signal } from './common/signal';
import type { Furnishing, Point, Room } from './room/description';
import { facing, UP, yawOf } from './room/frames';
import { type Hit, Space } from './room/space';

export type Mode = 'panorama' | 'bare' | 'furnished' | 'dense';

/** What each mode sounds like. The panorama has no reflections. */
export const FURNISHING: Record<Mode, Furnishing | null> = {
  panorama: null,
  bare: 'bare',
  furnished: 'furnished',
  dense: 'furnished',
};

export const HEAD_RADIUS_M = 0.18;
export const SOURCE_RADIUS_M = 0.07;
const SOURCE_COLOURS = ['#ffb454', '#5cc8ff', '#ff7eb6', '#8be28b', '#c4a1ff', '#f5e663', '#ff8a70', '#63e6d4'];
/** A source is easier to hit than it looks: by this angle, in radians. */
const AIM_SLACK = 0.03;

export interface Source {
  /** Its input of the audio graph. */
  readonly voice: number;
  readonly colour: string;
  readonly position: Vector3;
  sound: Sound;
  isPlaying: boolean;
}

/** The state of a visit: the room, the listener and the sources. The view, the sound and the panels all follow it. */
export class Walk {
  readonly roomChanged = new Signal();
  readonly modeChanged = new Signal();
  readonly castChanged = new Signal();
  readonly selectionChanged = new Signal();
  readonly moved = new Signal();

  readonly modes: Mode[];
  readonly spaces: Record<Furnishing, Space>;
  readonly listener: Vector3;
  readonly worldFromListener = new Quaternion();
  readonly sources: Source[] = [];
  readonly sounds = [...BUILT_IN];
  mode: Mode;
  /** The index of the surface whose material is being chosen. */
  selected: number | null = null;
  /** The source that a dropped file goes to. */
  active: Source;
  /** Where the room file has the sources. */
  placedSources: Point[] = [];

  /** A baked walk has fixed sources and materials. */
  constructor(
    public room: Room,
    readonly surfaces: BufferGeometry[],
    readonly isBaked: boolean,
  ) {
    const furnished = new Space(surfaces);
    const shell = surfaces.filter((_, index) => !room.surfaces[index].is_furniture);
    this.spaces = { furnished, bare: shell.length < surfaces.length ? new Space(shell) : furnished };
    const hasRelief = room.files.includes('relief.bin');
    this.modes = hasRelief ? ['panorama', 'bare', 'furnished', 'dense'] : ['panorama', 'bare', 'furnished'];
    this.mode = hasRelief ? 'dense' : 'furnished';
    this.listener = new Vector3(...room.listener);
    this.placeSources();
    this.active = this.sources[0];
    const way = this.active.position.clone().sub(this.listener);
    this.worldFromListener.copy(facing(Math.atan2(way.y, way.x), 0));
  }

  /** What is drawn in this mode, and can be pointed at. */
  get visibleSpace(): Space {
    return this.spaces[FURNISHING[this.mode] ?? 'bare'];
  }

  get hasMovedSources(): boolean {
    const isMoved = (source: Source, index: number): boolean =>
      !source.position.equals(new Vector3(...this.placedSources[index]));
    return this.sources.length !== this.placedSources.length || this.sources.some(isMoved);
  }

  setRoom(room: Room): void {
    this.room = room;
    if (!this.hasMovedSources) this.placeSources();
    this.roomChanged.emit();
  }

  /** Puts the sources where the room file has them. */
  placeSources(): void {
    this.placedSources = this.room.sources;
    for (const source of this.sources.slice(this.placedSources.length)) this.removeSource(source);
    this.placedSources.forEach((point, index) => (this.sources.at(index) ?? this.newSource()).position.set(...point));
    this.castChanged.emit();
    this.moved.emit();
  }

  setMode(mode: Mode): void {
    this.mode = mode;
    this.modeChanged.emit();
  }

  select(surface: number | null): void {
    this.selected = surface;
    this.selectionChanged.emit();
  }

  /** Furniture is solid in every mode, so that no switch of mode leaves the head inside a cupboard. */
  moveListener(toward: Vector3): void {
    this.listener.copy(this.spaces.furnished.slide(this.listener, toward, HEAD_RADIUS_M));
    this.moved.emit();
  }

  turnListener(worldFromListener: Quaternion): void {
    this.worldFromListener.copy(worldFromListener);
    this.moved.emit();
  }

  moveSource(source: Source, toward: Vector3): void {
    source.position.copy(this.spaces.furnished.slide(source.position, toward, SOURCE_RADIUS_M));
    this.active = source;
    this.moved.emit();
  }

  /** A new source appears ahead, to the left and the right in turn. */
  addSource(): void {
    const source = this.newSource();
    const aside = (source.voice % 2 === 0 ? -1 : 1) * (0.3 + 0.04 * source.voice);
    const way = new Vector3(2, 0, -0.25).applyAxisAngle(UP, yawOf(this.worldFromListener) + aside);
    source.position.copy(this.listener);
    this.moveSource(source, way.add(this.listener));
    this.castChanged.emit();
  }

  removeSource(source: Source): void {
    this.sources.splice(this.sources.indexOf(source), 1);
    this.active = this.sources[0];
    this.castChanged.emit();
    this.moved.emit();
  }

  changeSource(source: Source, change: Partial<Pick<Source, 'sound' | 'isPlaying'>>): void {
    this.active = Object.assign(source, change);
    this.castChanged.emit();
  }

  /** The nearest source that a ray points at. It may be behind something, since it shows through. */
  sourceOn(ray: Ray): Source | undefined {
    const range = (source: Source): number => source.position.distanceTo(ray.origin);
    const isAimedAt = (source: Source): boolean =>
      ray.distanceToPoint(source.position) < SOURCE_RADIUS_M + AIM_SLACK * range(source);
    return this.sources.filter(isAimedAt).sort((a, b) => range(a) - range(b))[0];
  }

  surfaceOn(ray: Ray): Hit | null {
    return this.visibleSpace.cast(ray);
  }

  private newSource(): Source {
    const voice = SOURCE_COLOURS.findIndex((_, free) => this.sources.every((source) => source.voice !== free));
    const sound = BUILT_IN[voice % BUILT_IN.length];
    const source = { voice, colour: SOURCE_COLOURS[voice], position: new Vector3(), sound, isPlaying: true };
    this.sources.push(source);
    return source;
  }
}
