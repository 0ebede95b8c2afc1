import { Vector3 } from 'three';

import type { Walk } from '../walk';

const RUNNING = 2.2;
const TURNING_RAD_S = 1.8;

/** Keys are taken by their place, so W, A, S and D lie together on any layout. */
export class Keys {
  private readonly held = new Set<string>();
  /** Whether the focus is where the Tab key put it, and not where a click left it. */
  private isTabbing = false;

  constructor(private readonly walk: Walk) {
    addEventListener('keydown', (event) => this.press(event));
    addEventListener('keyup', ({ code }) => this.held.delete(code));
    addEventListener('pointerdown', () => (this.isTabbing = false));
    addEventListener('blur', () => this.held.clear());
  }

  /** Ahead, to the left and up. */
  get pace(): Vector3 {
    const ahead = this.axis(['KeyW', 'ArrowUp'], ['KeyS', 'ArrowDown']);
    const up = this.axis(['KeyE', 'PageUp'], ['KeyQ', 'PageDown']);
    const isRunning = this.held.has('ShiftLeft') || this.held.has('ShiftRight');
    return new Vector3(ahead, this.axis(['KeyA'], ['KeyD']), 0.6 * up)
      .clampLength(0, 1)
      .multiplyScalar(isRunning ? RUNNING : 1);
  }

  /** To the left, in radians a second. */
  get turning(): number {
    return TURNING_RAD_S * this.axis(['ArrowLeft'], ['ArrowRight']);
  }

  private axis(forth: string[], back: string[]): number {
    const isHeld = (codes: string[]): number => Number(codes.some((code) => this.held.has(code)));
    return isHeld(forth) - isHeld(back);
  }

  private press(event: KeyboardEvent): void {
    const { code, target, ctrlKey, metaKey, altKey } = event;
    const isWithin = (selector: string): boolean => target instanceof Element && target.closest(selector) !== null;
    this.isTabbing ||= code === 'Tab';
    if (isWithin('input[type=search], input[type=number], dialog[open]') || ctrlKey || metaKey || altKey) return;
    if (code === 'Space' && !(this.isTabbing && isWithin('button, input, select'))) this.pause(event);
    if (isWithin('select') || (isWithin('input') && code.startsWith('Arrow'))) return;
    const { walk } = this;
    const mode = walk.modes.find((_, index) => code === `Digit${index + 1}`);
    if (mode) walk.setMode(mode);
    if (code === 'Escape') walk.select(null);
    this.held.add(code);
  }

  private pause(event: KeyboardEvent): void {
    event.preventDefault();
    // A button that has the focus would still be pressed when the key is let go.
    if (event.target instanceof HTMLElement) event.target.blur();
    if (!event.repeat) this.walk.togglePlaying();
  }
}
