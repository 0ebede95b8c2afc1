/** What the server says of a room; see `walkthrough/description.rs`. Points are in metres, with +z up. */

export type Point = [x: number, y: number, z: number];
export type Rotation = [x: number, y: number, z: number, w: number];
export type Furnishing = 'bare' | 'furnished';
export type Decays = Record<Furnishing, (number | null)[]>;

export interface Surface {
  name: string;
  class: string | null;
  colour: [red: number, green: number, blue: number];
  is_furniture: boolean;
  material: string;
  is_edited: boolean;
  area_m2: number;
  confidence: number | null;
  absorption: number[];
}

export interface Material {
  name: string;
  description: string;
  absorption: number[];
}

export interface PlacedSource {
  name: string;
  position: Point;
  /** A built-in sound's name, or that of a file. */
  sound: string;
  /** Where in the room's folder that file is. */
  recording: string | null;
}

/** One kind of room in a standard. */
export interface Use {
  standard: string;
  use: string;
  description: string;
}

export interface Limit {
  /** It holds for the mean of these octaves. */
  bands_hz: number[];
  least_s: number | null;
  most_s: number;
}

export interface Advice extends Use {
  passes: boolean | null;
  verdict: string;
  remedy: string | null;
  people: number;
  limits: Limit[];
  before_t30_s: (number | null)[];
  after_t30_s: (number | null)[] | null;
  /** The corners of each block of panels. */
  panels: Point[][];
  is_applied: boolean;
  warnings: string[];
}

export type Place = [x: number, y: number];

export interface Photo {
  /** From 1. */
  number: number;
  position: Point;
  rotation: Rotation;
  is_placed: boolean;
  /** The photo's and, if it has depth, the relief's and the backdrop's. */
  files: [photo: string, relief?: string, backdrop?: string];
}

/** A height that changes along one direction of the plan. */
export interface Section {
  along_deg: number;
  heights: [along: number, height: number][];
}

export interface FloorPlan {
  name: string;
  corners: Place[];
  /** Of the wall from each corner to the next. */
  walls: string[];
  floor: Section;
  ceiling: Section;
}

export interface Thing {
  kind: 'bay' | 'box' | 'door' | 'opening' | 'panel';
  /** The boxes of one piece share it. */
  name: string;
  centre: Point;
  size: Point;
  yaw_deg: number;
  /** Of the face that it lies on. Zero for a box. */
  normal: Point;
  open: number;
}

export interface Blueprint {
  spaces: FloorPlan[];
  things: Thing[];
}

export interface Room {
  name: string;
  id: string;
  folder: string;
  scenery: string;
  photos: Photo[];
  /** A bare mesh has none, and cannot be changed. */
  blueprint: Blueprint | null;
  /** How many changes to it wait to be saved. */
  steps: number;
  classes: string[];
  size_m: Point;
  volume_m3: number;
  speed_of_sound_m_s: number;
  listener: Point;
  sources: PlacedSource[];
  most_sources: number;
  surfaces: Surface[];
  bands_hz: number[];
  t30_s: Decays;
  saved_t30_s: Decays;
  asks_t30: boolean;
  uses: Use[];
  advice: Advice | null;
  materials: Material[];
  warnings: string[];
}

export interface Baked {
  listeners: Point[];
  spacing_m: number;
}

export interface Scanning {
  most_upload_bytes: number;
  most_snapshots: number;
  rooms: string[];
  is_running: boolean;
}

export interface Index {
  room: Room | null;
  /** Only an exported site has this. */
  baked: Baked | null;
  /** Only a server that scans has this. */
  scanning: Scanning | null;
}

export function cssColour(surface: Surface): string {
  return `rgb(${surface.colour.join(' ')})`;
}

/** The address of one of the room's files. A live room's change with its shape, and must not come from a cache. */
export function fileOf({ id, folder, scenery }: Room, name: string): string {
  return `${folder}${name}${id ? `?${scenery}` : ''}`;
}

export function spaced(name: string): string {
  return name.replaceAll('_', ' ');
}
