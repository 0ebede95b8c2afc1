/** The floor plan as a drawing board. Its units are metres, with y turned so that north is up. */

import { Box2, type Vector2, Vector3 } from 'three';

import { setChildren, svg } from '../common/dom';
import { follow } from '../common/signal';
import { CLICK_SLACK } from '../controls/pointer';
import { type Change, cornersOf, flat, isOnWall, type Piece, piecesOf, wallsOf } from '../room/blueprint';
import { cssColour, type Photo } from '../room/description';
import type { Walk } from '../walk';
import { type Drag, dragCorner, dragPhoto, dragPiece, dragSize, dragWall } from './drag';

/** Of the plan's longer side. */
const [MARGIN, HANDLE] = [0.1, 0.022];

function points(places: (Vector2 | Vector3)[]): string {
  return places.map(({ x, y }) => `${x},${-y}`).join(' ');
}

export class Board {
  readonly node = svg('svg', { class: 'board', role: 'group', 'aria-label': 'Plan to edit' });
  private readonly ghost = svg('polyline', { class: 'ghost' });
  private readonly head = svg('circle', { class: 'head' });
  private handle = 0;
  /** Nothing is drawn anew under a finger, which would lose it. */
  private isHeld = false;

  constructor(
    private readonly walk: Walk,
    private readonly apply: (change: Change) => void,
    private readonly choosePhoto: (photo: Photo) => void,
  ) {
    follow([walk.reshaped, walk.selectionChanged, walk.editingChanged], () => this.draw());
    follow([walk.moved], () => {
      this.head.setAttribute('cx', String(walk.listener.x));
      this.head.setAttribute('cy', String(-walk.listener.y));
    });
  }

  private draw(): void {
    const { walk } = this;
    if (!walk.isEditing || this.isHeld) return;
    const { min, max } = walk.spaces.furnished.bounds;
    const bounds = new Box2(flat(min), flat(max));
    const longest = Math.max(max.x - min.x, max.y - min.y);
    bounds.expandByScalar(MARGIN * longest);
    const [width, height] = bounds.max.clone().sub(bounds.min);
    this.node.setAttribute('viewBox', [bounds.min.x, -bounds.max.y, width, height].join(' '));
    this.handle = HANDLE * longest;
    this.head.setAttribute('r', String(this.handle / 2));

    const [walls, pieces] = [wallsOf(walk.room), piecesOf(walk.room)];
    const isBoxed = ({ parts }: Piece): number => Number(parts[0].kind === 'box');
    const floors = walk.room.blueprint?.spaces.map(({ corners }) =>
      svg('polygon', { class: 'floor', points: corners.map(([x, y]) => `${x},${-y}`).join(' ') }),
    );
    const lines = walls.map((wall) =>
      this.named(svg('polyline', { class: 'wall', points: points([wall.from, wall.to]) }), wall.name, dragWall(wall)),
    );
    const corners = walls.flatMap((wall) =>
      walls
        .filter(({ name }) => name === wall.next)
        .map((next) => this.dot(next.from, 'corner', `corner of ${next.name}`, dragCorner(wall, next))),
    );
    const things = pieces.toSorted((a, b) => isBoxed(a) - isBoxed(b));
    const lying = (isHung: boolean): SVGElement[] =>
      things.filter(({ parts }) => isOnWall(parts[0]) === isHung).map((piece) => this.shape(piece));
    const grips = pieces
      .filter(({ name }) => name === walk.selectedName)
      .map((piece) => this.dot(cornersOf(piece)[2], 'grip', `size of ${piece.name}`, dragSize(piece)));
    const photos = walk.room.photos.length > 1 ? walk.room.photos.map((photo) => this.photo(photo)) : [];
    const layers = [floors ?? [], lines, lying(false), lying(true), corners, photos, grips, [this.head, this.ghost]];
    setChildren(this.node, ...layers.flat());
  }

  private shape(piece: Piece): SVGElement {
    const [{ kind }] = piece.parts;
    const surface = this.walk.room.surfaces.find(({ name }) => name === piece.name);
    const style = isOnWall(piece.parts[0]) ? 'hung' : kind === 'box' ? 'box' : 'flush';
    const node = svg('polygon', { class: style, points: points(cornersOf(piece)) });
    node.style.color = surface && kind !== 'door' ? cssColour(surface) : '#c8935a';
    return this.named(node, piece.name, dragPiece(piece));
  }

  private photo(photo: Photo): SVGElement {
    const at = new Vector3(...photo.position);
    const drawing = svg(
      'g',
      { class: photo.is_placed ? 'photo' : 'photo unplaced', 'aria-label': `photo ${photo.number}` },
      svg('circle', { cx: at.x, cy: -at.y, r: 1.3 * this.handle }),
      svg('text', { x: at.x, y: -at.y, 'font-size': 1.6 * this.handle }, String(photo.number)),
    );
    return this.draggable(drawing, dragPhoto(photo), () => this.choosePhoto(photo));
  }

  private dot({ x, y }: Vector2 | Vector3, style: string, label: string, drag: Drag): SVGElement {
    const node = svg('circle', { class: style, cx: x, cy: -y, r: this.handle, 'aria-label': label });
    return this.draggable(node, drag, () => undefined);
  }

  private named(node: SVGElement, name: string, drag: Drag): SVGElement {
    node.append(svg('title', {}, name));
    node.ariaLabel = name;
    node.classList.toggle('selected', name === this.walk.selectedName);
    return this.draggable(node, drag, () => this.walk.selectNamed(name));
  }

  private inRoom({ clientX, clientY }: PointerEvent): Vector3 {
    const toBoard = (this.node as SVGSVGElement).getScreenCTM()?.inverse();
    const { x, y } = new DOMPoint(clientX, clientY).matrixTransform(toBoard);
    return new Vector3(x, -y, 0);
  }

  private draggable(node: SVGElement, drag: Drag, choose: () => void): SVGElement {
    let press: PointerEvent | undefined;
    const outcome = (event: PointerEvent): ReturnType<Drag> | undefined =>
      press && Math.hypot(event.clientX - press.clientX, event.clientY - press.clientY) >= CLICK_SLACK
        ? drag(this.inRoom(event).sub(this.inRoom(press)))
        : undefined;
    const release = (event: PointerEvent): void => {
      const [change, isLifted] = [outcome(event)?.change, press !== undefined && event.type === 'pointerup'];
      [press, this.isHeld] = [undefined, false];
      this.ghost.removeAttribute('points');
      if (isLifted) choose();
      if (isLifted && change) this.apply(change);
    };
    node.addEventListener('pointerdown', (event) => {
      if (event.button !== 0 || !event.isPrimary) return;
      [press, this.isHeld] = [event, true];
      node.setPointerCapture(event.pointerId);
    });
    node.addEventListener('pointermove', (event) => {
      if (press) this.ghost.setAttribute('points', points(outcome(event)?.ghost ?? []));
    });
    node.addEventListener('pointerup', release);
    node.addEventListener('pointercancel', release);
    return node;
  }
}
