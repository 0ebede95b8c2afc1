import { MathUtils, Vector2, Vector3 } from 'three';

import type { Source } from '../cast';
import { element } from '../common/dom';
import { type Change, doorOn } from '../room/blueprint';
import { spaced } from '../room/description';
import type { Stage } from '../view/stage';
import type { Walk } from '../walk';
import type { Walker } from './walker';

/** A press that moves less than this many pixels is a click. */
export const CLICK_SLACK = 6;
const WHEEL_M_PER_PIXEL = 0.003;
const PINCH_M_PER_PIXEL = 0.008;
const LEAST_REACH_M = 0.35;

/** Mouse and fingers on the canvas: drag to look, drag a source to carry it, click a surface to choose it. */
export class Pointer {
  /** Names what the mouse is over. */
  readonly label = element('div', { class: 'label', hidden: true });
  private readonly presses = new Map<number, Vector2>();
  private travelled = 0;
  private carried: { source: Source; reach: number; at: Vector2 } | null = null;

  constructor(
    private readonly walk: Walk,
    private readonly stage: Stage,
    private readonly walker: Walker,
    private readonly apply: (change: Change) => void,
  ) {
    const { canvas } = stage;
    canvas.addEventListener('pointerdown', (event) => this.press(event));
    canvas.addEventListener('pointermove', (event) => this.move(event));
    canvas.addEventListener('pointerup', (event) => this.release(event));
    canvas.addEventListener('pointercancel', (event) => this.release(event));
    // The browser would follow a tap with a click, on whatever the tap has just opened under the finger.
    canvas.addEventListener('touchend', (event) => {
      if (event.cancelable) event.preventDefault();
    });
    canvas.addEventListener('pointerleave', () => (this.label.hidden = true));
    canvas.addEventListener('wheel', (event) => this.roll(event), { passive: false });
  }

  /** Keeps a carried source under the pointer, also while the listener walks. */
  step(): void {
    if (!this.carried || this.travelled < CLICK_SLACK) return;
    const { source, reach, at } = this.carried;
    this.walk.moveSource(source, this.stage.rayThrough(at).at(reach, new Vector3()));
  }

  private movableSourceAt(at: Vector2): Source | undefined {
    return this.walk.isBaked ? undefined : this.walk.sourceOn(this.stage.rayThrough(at));
  }

  private press(event: PointerEvent): void {
    if (event.button !== 0) return;
    const at = new Vector2(event.clientX, event.clientY);
    this.stage.canvas.setPointerCapture(event.pointerId);
    this.label.hidden = true;
    this.presses.set(event.pointerId, at);
    if (this.presses.size > 1) {
      this.travelled = Infinity;
      return;
    }
    const source = this.movableSourceAt(at);
    this.carried = source ? { source, reach: source.position.distanceTo(this.walk.listener), at } : null;
    this.travelled = 0;
  }

  private move(event: PointerEvent): void {
    const [before, now] = [this.presses.get(event.pointerId), new Vector2(event.clientX, event.clientY)];
    if (!before) {
      this.hover(now);
      return;
    }
    const way = now.clone().sub(before);
    const other = [...this.presses.values()].find((press) => press !== before);
    if (other) {
      this.advance(PINCH_M_PER_PIXEL * (now.distanceTo(other) - before.distanceTo(other)));
      if (!this.carried) this.walker.push(new Vector3(0, way.x, way.y).multiplyScalar(PINCH_M_PER_PIXEL / 3));
    } else if (!this.carried) {
      // The room stays under the finger.
      const perPixel = (2 * Math.tan(MathUtils.degToRad(this.stage.camera.fov / 2))) / innerHeight;
      this.walker.turn(perPixel * way.x, perPixel * way.y);
    }
    this.travelled += way.length();
    before.copy(now);
  }

  private release({ pointerId, type }: PointerEvent): void {
    const at = this.presses.get(pointerId);
    if (!at) return;
    this.presses.delete(pointerId);
    this.step();
    if (type === 'pointerup' && this.travelled < CLICK_SLACK) this.click(at);
    if (this.carried?.at === at) this.carried = null;
  }

  private click(at: Vector2): void {
    const { walk } = this;
    const ray = this.stage.rayThrough(at);
    const source = walk.sourceOn(ray);
    const [hit, photo] = [walk.surfaceOn(ray), walk.positionOn(ray)];
    const surface = hit?.surface ?? null;
    // A leaf may lie a little behind the face of its wall.
    const door = walk.isBaked ? undefined : doorOn(walk.room, ray, (hit?.distance ?? Infinity) + 0.2);
    if (source) walk.changeSource(source, { isPlaying: !source.isPlaying });
    else if (photo) walk.goTo(photo);
    else if (door && walk.isEditing) walk.selectNamed(door.name);
    else if (door) this.apply({ verb: 'open', name: door.name, open: door.open > 0 ? 0 : 1 });
    else walk.select(surface === walk.selected ? null : surface);
  }

  private roll(event: WheelEvent): void {
    event.preventDefault();
    const pixels = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : 30);
    this.advance(-WHEEL_M_PER_PIXEL * pixels);
  }

  /** Sends a carried source further away, or else walks ahead. */
  private advance(metres: number): void {
    if (!this.carried) {
      this.walker.push(new Vector3(metres, 0, 0));
      return;
    }
    // Counted from where it is, since a wall may have held it back.
    const reach = Math.min(this.carried.reach, this.carried.source.position.distanceTo(this.walk.listener) + 0.5);
    this.carried.reach = Math.max(reach + metres, LEAST_REACH_M);
    this.travelled = Infinity;
  }

  private hover(at: Vector2): void {
    const ray = this.stage.rayThrough(at);
    const [source, hit] = [this.walk.sourceOn(ray), this.walk.surfaceOn(ray)];
    const surface = hit && this.walk.room.surfaces[hit.surface];
    this.stage.canvas.style.cursor = this.movableSourceAt(at) ? 'move' : '';
    this.label.textContent = source
      ? `${source.name} · ${source.sound.name}`
      : spaced(surface ? `${surface.name} · ${surface.material}` : '');
    this.label.hidden = !source && !surface;
    this.label.style.translate = `${at.x + 14}px ${at.y + 18}px`;
  }
}
