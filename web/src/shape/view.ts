/** Dragging the chosen wall, corner or thing in the view, where it lies over the photo. */

import { BufferGeometry, Line, LineBasicMaterial, Plane, Vector2, Vector3 } from 'three';

import { CLICK_SLACK } from '../controls/pointer';
import { type Change, flat, heightAt, isOnWall, piecesOf, wallsOf } from '../room/blueprint';
import { UP } from '../room/frames';
import type { Stage } from '../view/stage';
import type { Walk } from '../walk';
import { type Drag, dragCorner, dragPiece, dragWall } from './drag';

/** So near to a wall's end, it is the corner that is taken. */
const CORNER_M = 0.3;
/** Toward the horizon, a pixel would be worth any distance. */
const FARTHEST_M = 20;

/** The drag, and the point that follows the pointer in a plane. */
interface Grip {
  drag: Drag;
  point: Vector3;
  normal: Vector3;
}

function gripAt(walk: Walk, point: Vector3): Grip | undefined {
  const isChosen = ({ name }: { name: string }): boolean => name === walk.selectedName;
  const piece = piecesOf(walk.room).find(isChosen);
  if (piece) {
    const normal = isOnWall(piece.parts[0]) ? new Vector3(...piece.parts[0].normal) : UP;
    return { drag: dragPiece(piece), point, normal };
  }
  const walls = wallsOf(walk.room);
  const wall = walls.find(isChosen);
  if (!wall) return undefined;
  const corners = walls.flatMap((before) =>
    walls
      .filter((after) => after.name === before.next && [before, after].includes(wall))
      .map((after) => [before, after]),
  );
  const corner = corners.find(([, after]) => after.from.distanceTo(flat(point)) < CORNER_M);
  // A photo shows where a wall is by its foot and its top.
  const edge = point.clone().setZ(heightAt(wall.space[point.z < walk.listener.z ? 'floor' : 'ceiling'], flat(point)));
  return { drag: corner ? dragCorner(corner[0], corner[1]) : dragWall(wall), point: edge, normal: UP };
}

export function dragInView(walk: Walk, stage: Stage, apply: (change: Change) => void): void {
  const ghost = new Line(new BufferGeometry(), new LineBasicMaterial({ color: '#5cc8ff', depthTest: false }));
  Object.assign(ghost, { frustumCulled: false, visible: false, renderOrder: 1 });
  stage.scene.add(ghost);
  const pixelOf = ({ clientX, clientY }: PointerEvent): Vector2 => new Vector2(clientX, clientY);
  let held: (Grip & { press: PointerEvent }) | undefined;

  const outcome = (event: PointerEvent): ReturnType<Drag> | undefined => {
    if (held?.press.pointerId !== event.pointerId) return undefined;
    const [{ drag, point, normal }, gone] = [held, pixelOf(event).sub(pixelOf(held.press))];
    const { x, y } = point.clone().project(stage.camera);
    const ray = stage.rayThrough(new Vector2(((1 + x) * innerWidth) / 2, ((1 - y) * innerHeight) / 2).add(gone));
    const now = ray.intersectPlane(new Plane().setFromNormalAndCoplanarPoint(normal, point), new Vector3());
    return now && gone.length() >= CLICK_SLACK ? drag(now.sub(point).clampLength(0, FARTHEST_M)) : undefined;
  };
  const show = (points: Vector3[] = []): void => {
    ghost.geometry.dispose();
    [ghost.geometry, ghost.visible] = [new BufferGeometry().setFromPoints(points), points.length > 0];
    stage.invalidate();
  };
  const press = (event: PointerEvent): void => {
    if (!walk.isEditing || event.target !== stage.canvas || event.button !== 0 || !event.isPrimary) return;
    const hit = walk.spaces.furnished.cast(stage.rayThrough(pixelOf(event)));
    const grip = hit?.surface === walk.selected ? gripAt(walk, hit.point) : undefined;
    if (!grip) return;
    held = { ...grip, press: event };
    stage.canvas.setPointerCapture(event.pointerId);
    // The view would turn otherwise.
    event.stopPropagation();
  };
  const release = (event: PointerEvent): void => {
    if (held?.press.pointerId !== event.pointerId) return;
    const change = event.type === 'pointerup' ? outcome(event)?.change : undefined;
    held = undefined;
    show();
    if (change) apply(change);
    else walk.select(null);
  };
  addEventListener('pointerdown', press, { capture: true });
  stage.canvas.addEventListener('pointermove', (event) => {
    if (held) show(outcome(event)?.ghost);
  });
  stage.canvas.addEventListener('pointerup', release);
  stage.canvas.addEventListener('pointercancel', release);
}
