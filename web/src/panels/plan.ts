import { Triangle, Vector2, Vector3 } from 'three';

import type { Source } from '../cast';
import { brush, element } from '../common/dom';
import { follow } from '../common/signal';
import { CLICK_SLACK } from '../controls/pointer';
import { cssColour, type Photo } from '../room/description';
import { yawOf } from '../room/frames';
import type { Walk } from '../walk';

/** In the canvas's pixels, of which two make one of the page. */
const [WIDTH, MOST_HEIGHT, MARGIN, DOT] = [464, 400, 14, 11];
/** How near to its centre a source can be taken. */
const [MOUSE_GRIP, FINGER_GRIP] = [18, 36];

/** The room from above. A click on it is a walk, and the listener and the sources can be dragged. */
export class Plan {
  private readonly canvas = element('canvas', { role: 'img', 'aria-label': 'Floor plan' });
  readonly node = element('section', { class: 'card plan' }, this.canvas);
  private readonly floor = element('canvas');
  private scale = 1;
  private readonly centre = new Vector3();
  private isStale = true;

  constructor(private readonly walk: Walk) {
    follow([walk.reshaped], () => this.fit());
    walk.moved.on(() => (this.isStale = true));
    this.followDrags();
  }

  private fit(): void {
    const { bounds } = this.walk.spaces.furnished;
    const size = bounds.getSize(new Vector3());
    bounds.getCenter(this.centre);
    this.scale = Math.min((WIDTH - 2 * MARGIN) / size.x, (MOST_HEIGHT - 2 * MARGIN) / size.y);
    for (const canvas of [this.canvas, this.floor])
      Object.assign(canvas, { width: WIDTH, height: size.y * this.scale + 2 * MARGIN });
    this.drawFloor();
    this.isStale = true;
  }

  /** Once in a frame. */
  draw(): void {
    if (!this.isStale) return;
    this.isStale = false;
    const pen = brush(this.canvas);
    pen.clearRect(0, 0, WIDTH, this.canvas.height);
    pen.drawImage(this.floor, 0, 0);
    const [head, yaw] = [this.onPlan(this.walk.listener), yawOf(this.walk.worldFromListener)];
    const gaze = pen.createRadialGradient(head.x, head.y, 0, head.x, head.y, 70);
    gaze.addColorStop(0, '#ffffffc0');
    gaze.addColorStop(1, '#ffffff00');
    pen.fillStyle = gaze;
    pen.beginPath();
    pen.arc(head.x, head.y, 70, -yaw - 0.6, -yaw + 0.6);
    pen.lineTo(head.x, head.y);
    pen.fill();
    for (const { position, colour } of [...this.walk.sources, { position: this.walk.listener, colour: '#ffffff' }]) {
      const { x, y } = this.onPlan(position);
      Object.assign(pen, { fillStyle: colour, strokeStyle: '#11141a', lineWidth: 3 });
      pen.beginPath();
      pen.arc(x, y, DOT, 0, 2 * Math.PI);
      pen.fill();
      pen.stroke();
    }
  }

  sourceUnder(event: MouseEvent, grip = MOUSE_GRIP): Source | undefined {
    if (event.target !== this.canvas) return undefined;
    const gap = (point: Vector3): number => this.onPlan(point).distanceTo(this.pixelOf(event));
    const near = this.walk.sources.filter(({ position }) => gap(position) < Math.min(grip, gap(this.walk.listener)));
    return near.sort((a, b) => gap(a.position) - gap(b.position)).at(0);
  }

  private pixelOf({ clientX, clientY }: MouseEvent): Vector2 {
    const { x, y, width } = this.canvas.getBoundingClientRect();
    return new Vector2(clientX - x, clientY - y).multiplyScalar(WIDTH / width);
  }

  /** The point under a pixel, at the height of `from`. */
  private inRoom(pixel: Vector2, from: Vector3): Vector3 {
    const way = pixel.clone().sub(this.onPlan(from)).divideScalar(this.scale);
    return new Vector3(from.x + way.x, from.y - way.y, from.z);
  }

  private onPlan({ x, y }: Vector3): Vector2 {
    return new Vector2(
      WIDTH / 2 + (x - this.centre.x) * this.scale,
      this.canvas.height / 2 - (y - this.centre.y) * this.scale,
    );
  }

  /** Floors first, then furniture, then the upright parts of the shell as lines. */
  private drawFloor(): void {
    const { surfaces, room, listener } = this.walk;
    const [floors, walls, triangle] = [new Path2D(), new Map<number, Path2D>(), new Triangle()];
    const furniture = new Map<number, Path2D>();
    surfaces.forEach((geometry, index) => {
      const [path, { is_furniture }, corners] = [new Path2D(), room.surfaces[index], geometry.getAttribute('position')];
      (is_furniture ? furniture : walls).set(index, path);
      for (let first = 0; first < corners.count; first += 3) {
        const normal = triangle
          .setFromAttributeAndIndices(corners, first, first + 1, first + 2)
          .getNormal(new Vector3());
        const isUpright = Math.abs(normal.z) < 0.3;
        if (isUpright ? is_furniture : !is_furniture && triangle.a.z > listener.z) continue;
        // All are wound one way, so that none cuts a hole in another.
        const [a, b, c] = (
          normal.z > 0 ? [triangle.a, triangle.b, triangle.c] : [triangle.c, triangle.b, triangle.a]
        ).map((corner) => this.onPlan(corner));
        const target = isUpright || is_furniture ? path : floors;
        target.moveTo(a.x, a.y);
        for (const { x, y } of [b, c, a]) target.lineTo(x, y);
      }
    });
    const pen = Object.assign(brush(this.floor), {
      fillStyle: '#ffffff14',
      lineWidth: 4,
      lineJoin: 'round',
      lineCap: 'round',
    });
    pen.fill(floors);
    pen.globalAlpha = 0.6;
    for (const [index, path] of furniture)
      Object.assign(pen, { fillStyle: cssColour(room.surfaces[index]) }).fill(path);
    pen.globalAlpha = 1;
    const isPlainWall = ([index]: [number, Path2D]): number => Number(room.surfaces[index].class === 'wall');
    for (const [index, path] of [...walls].sort((a, b) => isPlainWall(b) - isPlainWall(a))) {
      Object.assign(pen, { strokeStyle: cssColour(room.surfaces[index]) }).stroke(path);
    }
    Object.assign(pen, { strokeStyle: '#ffffffb0', lineWidth: 3 });
    for (const { x, y } of this.walk.positions.map(({ position }) => this.onPlan(new Vector3(...position)))) {
      pen.beginPath();
      pen.arc(x, y, DOT, 0, 2 * Math.PI);
      pen.stroke();
    }
  }

  private followDrags(): void {
    const { canvas, walk } = this;
    let held: { source: Source; press: PointerEvent; offset: Vector2; isDragged: boolean } | undefined;
    const walkTo = (event: PointerEvent): void => {
      const isUnder = ({ position }: Photo): boolean =>
        this.onPlan(new Vector3(...position)).distanceTo(this.pixelOf(event)) < MOUSE_GRIP;
      const photo = walk.positions.find(isUnder);
      if (photo) walk.goTo(photo);
      else walk.moveListener(this.inRoom(this.pixelOf(event), walk.listener));
    };
    canvas.addEventListener('pointerdown', (press) => {
      if (press.button !== 0 || !press.isPrimary) return;
      const source = walk.isBaked
        ? undefined
        : this.sourceUnder(press, press.pointerType === 'mouse' ? MOUSE_GRIP : FINGER_GRIP);
      held = source && {
        source,
        press,
        offset: this.onPlan(source.position).sub(this.pixelOf(press)),
        isDragged: false,
      };
      canvas.setPointerCapture(press.pointerId);
      if (!held) walkTo(press);
    });
    canvas.addEventListener('pointermove', (event) => {
      if (!event.isPrimary || !canvas.hasPointerCapture(event.pointerId)) return;
      if (!held) {
        walkTo(event);
        return;
      }
      const { source, press, offset } = held;
      held.isDragged ||= Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) >= CLICK_SLACK;
      if (held.isDragged) walk.moveSource(source, this.inRoom(this.pixelOf(event).add(offset), source.position));
    });
    canvas.addEventListener('pointerup', (event) => {
      if (held?.press.pointerId !== event.pointerId) return;
      if (!held.isDragged) walkTo(event);
      held = undefined;
    });
  }
}
