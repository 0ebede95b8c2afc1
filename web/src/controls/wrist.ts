import { CanvasTexture, Mesh, MeshBasicMaterial, PlaneGeometry, type Ray, Raycaster, SRGBColorSpace } from 'three';

import { brush, element } from '../common/dom';
import { messageOf } from '../common/http';
import { follow } from '../common/signal';
import { type Editor, likelyMaterials } from '../editor';
import { bandLabel, heardDecay, SHOWN_BANDS } from '../panels/decay';
import { modeName } from '../panels/modes';
import { spaced } from '../room/description';
import type { Walk } from '../walk';

const [WIDTH, HEIGHT, MARGIN, GAP] = [640, 640, 24, 10];
const SIDE_M = 0.24;
const [ACCENT, INK, QUIET] = ['#ffb454', '#f2f4f8', '#a3adbd'];
const HELP = [
  'Trigger on the floor: go there',
  'Trigger on a ball: carry it',
  'Grip on a surface: its material',
  'Sticks: walk, and turn',
];

interface Key {
  x: number;
  y: number;
  width: number;
  height: number;
  press: () => void;
}

/** The menu in a headset, which floats over the left hand: the modes, the decay, and materials to try. */
export class Wrist {
  readonly panel: Mesh;
  private readonly pen = brush(element('canvas', { width: WIDTH, height: HEIGHT }));
  private readonly texture = Object.assign(new CanvasTexture(this.pen.canvas), {
    colorSpace: SRGBColorSpace,
    anisotropy: 4,
  });
  private keys: Key[] = [];

  constructor(
    private readonly walk: Walk,
    private readonly editor: Editor,
  ) {
    const material = new MeshBasicMaterial({ map: this.texture, transparent: true, depthTest: false });
    this.panel = new Mesh(new PlaneGeometry(SIDE_M, SIDE_M).translate(0, 0.03 + SIDE_M / 2, 0), material);
    this.panel.rotation.x = -0.7;
    this.panel.renderOrder = 1;
    this.panel.name = 'wrist';
    follow([walk.modeChanged, walk.roomChanged, walk.selectionChanged], () => this.draw());
  }

  aim(ray: Ray): { distance: number; pull: () => void } | null {
    const hit = this.panel.parent && new Raycaster(ray.origin, ray.direction).intersectObject(this.panel).at(0);
    if (!hit?.uv) return null;
    const [x, y] = [hit.uv.x * WIDTH, (1 - hit.uv.y) * HEIGHT];
    const isUnder = (key: Key): boolean => x > key.x && x < key.x + key.width && y > key.y && y < key.y + key.height;
    return { distance: hit.distance, pull: () => this.keys.find(isUnder)?.press() };
  }

  private draw(problem?: string): void {
    const { walk } = this;
    this.keys = [];
    this.pen.clearRect(0, 0, WIDTH, HEIGHT);
    this.box(0, 0, WIDTH, HEIGHT, '#161a22f0');
    walk.modes.forEach((mode, index) => {
      this.key(index, walk.modes.length, MARGIN, modeName(walk, mode), mode === walk.mode, () => walk.setMode(mode));
    });
    this.drawDecay();
    if (problem) this.text(problem, WIDTH / 2, 440, ACCENT);
    else this.drawMaterials();
    this.texture.needsUpdate = true;
  }

  private drawDecay(): void {
    const { now, longest } = heardDecay(this.walk);
    const [base, width] = [250, (WIDTH - 2 * MARGIN) / SHOWN_BANDS.length];
    SHOWN_BANDS.forEach((band, column) => {
      const [time, centre] = [now[band], MARGIN + (column + 0.5) * width];
      const height = (120 * (time ?? 0)) / longest;
      this.box(centre - 26, base - height, 52, height, ACCENT);
      this.text(time === null ? '–' : `${time.toFixed(2)} s`, centre, base - height - 18, INK, 22);
      this.text(bandLabel(this.walk.room.bands_hz[band]), centre, base + 20, QUIET, 22);
    });
  }

  private drawMaterials(): void {
    const { room, selected, isBaked } = this.walk;
    if (selected === null) {
      const lines = HELP.filter((line) => !isBaked || !line.includes('ball'));
      lines.forEach((line, index) => this.text(line, WIDTH / 2, 370 + 60 * index, QUIET, 30));
      return;
    }
    const surface = room.surfaces[selected];
    this.text(spaced(`${surface.name} · ${surface.material}`), WIDTH / 2, 318, INK);
    likelyMaterials(room, surface).forEach(({ name }, index) => {
      const choose = (): void => {
        this.editor.setMaterial([surface], name).catch((error: unknown) => this.draw(messageOf(error)));
      };
      this.key(index % 2, 2, 350 + 68 * Math.floor(index / 2), spaced(name), name === surface.material, choose);
    });
  }

  private key(column: number, columns: number, y: number, label: string, isOn: boolean, press: () => void): void {
    const width = (WIDTH - 2 * MARGIN + GAP) / columns - GAP;
    const key = { x: MARGIN + column * (width + GAP), y, width, height: 60, press };
    this.keys.push(key);
    this.box(key.x, y, width, key.height, isOn ? ACCENT : '#2b313c');
    this.text(label, key.x + width / 2, y + key.height / 2, isOn ? '#1a1305' : INK, 25, width - 12);
  }

  private box(x: number, y: number, width: number, height: number, colour: string): void {
    this.pen.fillStyle = colour;
    this.pen.beginPath();
    this.pen.roundRect(x, y, width, height, Math.min(width / 8, 16));
    this.pen.fill();
  }

  private text(text: string, x: number, y: number, colour: string, size = 26, most = WIDTH - 2 * MARGIN): void {
    Object.assign(this.pen, {
      fillStyle: colour,
      font: `${size}px system-ui`,
      textAlign: 'center',
      textBaseline: 'middle',
    });
    this.pen.fillText(text, x, y, most);
  }
}
