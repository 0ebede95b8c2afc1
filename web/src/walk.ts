import { type BufferGeometry, Quaternion, Ray, Vector3 } from 'three';

import { Cast, type Source } from './cast';
import { Signal } from './common/signal';
import type { Furnishing, Photo, Room } from './room/description';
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
/** A source is easier to hit than it looks: by this angle, in radians. */
const AIM_SLACK = 0.03;

/** Of the ring on the floor below each position. */
export const MARK_RADIUS_M = 0.16;

export function hasDepth({ photos }: Room): boolean {
  return photos.some(({ files }) => files.length > 1);
}

function spacesOf(room: Room, surfaces: BufferGeometry[]): Record<Furnishing, Space> {
  const furnished = new Space(surfaces);
  const shell = surfaces.filter((_, index) => !room.surfaces[index].is_furniture);
  return { furnished, bare: shell.length < surfaces.length ? new Space(shell) : furnished };
}

/** The state of a visit: the room, the listener and the sources. The view, the sound and the panels all follow it. */
export class Walk {
  readonly roomChanged = new Signal();
  readonly modeChanged = new Signal();
  readonly castChanged = new Signal();
  readonly selectionChanged = new Signal();
  readonly moved = new Signal();
  /** The surfaces, the spaces or the photos are others. */
  readonly reshaped = new Signal();
  readonly editingChanged = new Signal();

  readonly modes: Mode[];
  spaces: Record<Furnishing, Space>;
  readonly listener: Vector3;
  readonly worldFromListener = new Quaternion();
  readonly cast = new Cast();
  readonly sources = this.cast.sources;
  mode: Mode;
  /** The index of the surface whose material is being chosen. */
  selected: number | null = null;
  /** The source that was last touched. */
  active: Source;
  /** Whether pointing changes the room's shape. */
  isEditing = false;

  /** A baked walk has fixed sources and materials. */
  constructor(
    public room: Room,
    public surfaces: BufferGeometry[],
    readonly isBaked: boolean,
  ) {
    this.spaces = spacesOf(room, surfaces);
    const hasRelief = hasDepth(room);
    this.modes = hasRelief ? ['panorama', 'bare', 'furnished', 'dense'] : ['panorama', 'bare', 'furnished'];
    this.mode = hasRelief ? 'dense' : 'furnished';
    this.listener = new Vector3(...room.listener);
    this.cast.follow(room);
    this.active = this.sources[0];
    const way = this.active.position.clone().sub(this.listener);
    this.worldFromListener.copy(facing(Math.atan2(way.y, way.x), 0));
  }

  /** What is drawn in this mode, and can be pointed at. */
  get visibleSpace(): Space {
    return this.spaces[FURNISHING[this.mode] ?? 'bare'];
  }

  get hasUnsavedSources(): boolean {
    return !this.isBaked && this.cast.isChanged;
  }

  /** The photos that one can go to. One alone needs no mark. */
  get positions(): Photo[] {
    const placed = this.room.photos.filter(({ is_placed }) => is_placed);
    return placed.length > 1 ? placed : [];
  }

  get selectedName(): string | null {
    return this.selected === null ? null : this.room.surfaces[this.selected].name;
  }

  /** With `surfaces`, its shape is another. What was selected stays so, or else what is new becomes so. */
  setRoom(room: Room, surfaces?: BufferGeometry[]): void {
    const [before, name] = [this.room, this.selectedName];
    this.room = room;
    if (surfaces) {
      [this.surfaces, this.spaces, this.selected] = [surfaces, spacesOf(room, surfaces), null];
      const isNew = (own: string): boolean => before.surfaces.every((other) => other.name !== own);
      const added = room.blueprint?.things.filter((thing) => isNew(thing.name)) ?? [];
      this.cast.follow(room);
      this.keepInside();
      this.reshaped.emit();
      this.selectNamed(this.isEditing && added.length === 1 ? added[0].name : name);
    }
    this.changeCast((cast) => cast.follow(room));
    this.roomChanged.emit();
  }

  changeCast(change: (cast: Cast) => void): void {
    change(this.cast);
    if (!this.sources.includes(this.active)) this.active = this.sources[0];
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

  selectNamed(name: string | null): void {
    const index = this.room.surfaces.findIndex((surface) => surface.name === name);
    this.select(index < 0 ? null : index);
  }

  setEditing(isEditing: boolean): void {
    this.isEditing = isEditing;
    this.editingChanged.emit();
  }

  /** Through whatever is in the way. */
  goTo({ position }: Photo): void {
    this.listener.set(...position);
    this.moved.emit();
  }

  markOf({ position }: Photo): Vector3 {
    const camera = new Vector3(...position);
    return camera.setZ(this.spaces.bare.groundUnder(camera) + 0.02);
  }

  positionOn(ray: Ray): Photo | undefined {
    const reach = (this.surfaceOn(ray)?.distance ?? Infinity) + 1;
    const isAimedAt = (mark: Vector3): boolean =>
      mark.distanceTo(ray.origin) < reach && ray.distanceToPoint(mark) < MARK_RADIUS_M;
    return this.positions.find((photo) => isAimedAt(this.markOf(photo)));
  }

  /** A wall or a box may have come to where the listener or a source was. */
  private keepInside(): void {
    const space = this.spaces.furnished;
    const isFree = (point: Vector3, radius: number): boolean =>
      space.clearance(point, radius) > radius / 2 && space.cast(new Ray(point, UP)) !== null;
    if (!isFree(this.listener, HEAD_RADIUS_M)) this.listener.set(...this.room.listener);
    for (const { position } of this.sources.filter(({ position }) => !isFree(position, SOURCE_RADIUS_M)))
      position.copy(space.slide(this.listener, position, SOURCE_RADIUS_M));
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
  addSource(): Source | undefined {
    const source = this.cast.add();
    if (!source) return undefined;
    const aside = (source.voice % 2 === 0 ? -1 : 1) * (0.3 + 0.04 * source.voice);
    const way = new Vector3(2, 0, -0.25).applyAxisAngle(UP, yawOf(this.worldFromListener) + aside);
    source.position.copy(this.listener);
    this.moveSource(source, way.add(this.listener));
    this.castChanged.emit();
    return source;
  }

  /** Pauses all sources, or plays them if all are paused. */
  togglePlaying(): void {
    const isPlaying = !this.sources.some((source) => source.isPlaying);
    for (const source of this.sources) source.isPlaying = isPlaying;
    this.castChanged.emit();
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
}
