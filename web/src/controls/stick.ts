import { Vector2, Vector3 } from 'three';

import { element } from '../common/dom';

const TRAVEL_PX = 38;

/** A thumbstick on a touch screen. */
export class Stick {
  private readonly knob = element('div');
  readonly node = element('div', { class: 'stick', 'aria-label': 'Drag to walk' }, this.knob);
  /** Ahead, to the left and up. */
  readonly pace = new Vector3();

  constructor() {
    const lean = ({ pointerId, clientX, clientY }: PointerEvent): void => {
      if (!this.node.hasPointerCapture(pointerId)) return;
      const { x, y, width, height } = this.node.getBoundingClientRect();
      this.leanTo(new Vector2(clientX - x - width / 2, clientY - y - height / 2).clampLength(0, TRAVEL_PX));
    };
    this.node.addEventListener('pointerdown', (event) => {
      this.node.setPointerCapture(event.pointerId);
      lean(event);
    });
    this.node.addEventListener('pointermove', lean);
    this.node.addEventListener('lostpointercapture', () => this.leanTo(new Vector2()));
  }

  private leanTo({ x, y }: Vector2): void {
    this.pace.set(-y / TRAVEL_PX, -x / TRAVEL_PX, 0);
    this.knob.style.translate = `${x}px ${y}px`;
  }
}
