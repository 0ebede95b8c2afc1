/** The editor of the room's shape: the plan, and what can be typed of whatever is chosen on it or in the view. */

import { Ray, Vector3 } from 'three';

import { button, element, setChildren } from '../common/dom';
import { follow } from '../common/signal';
import { type Change, flat, heightAt, type Piece, piecesOf, sizeOf } from '../room/blueprint';
import { toCentimetres, type Wall, wallsOf } from '../room/blueprint';
import type { Photo } from '../room/description';
import { UP, yawOf } from '../room/frames';
import type { Walk } from '../walk';
import { Board } from './board';

type Apply = (change: Change) => void;

const DOOR_M = [0.9, 2.05];
const PANEL_M = [1.2, 1.2];
const BOX_M = [1, 0.6, 0.8];

function field(label: string, value: number, take: (value: number) => void): HTMLElement {
  const input = element('input', { type: 'number', step: 'any', value: toCentimetres(value) });
  input.addEventListener('change', () => {
    if (Number.isFinite(input.valueAsNumber)) take(input.valueAsNumber);
  });
  return element('label', {}, label, input);
}

function action(name: string, act: () => void): HTMLElement {
  return button({ class: 'small' }, act, name);
}

function ofPiece(walk: Walk, piece: Piece, apply: Apply): HTMLElement[] {
  const [{ name }, [{ kind, open, centre }], size] = [piece, piece.parts, sizeOf(piece)];
  const sides = (size.length === 3 ? ['Length', 'Width', 'Height'] : ['Width', 'Height']).map((label, side) =>
    field(`${label} m`, size[side], (value) => apply({ verb: 'resize', name, size: size.with(side, value) })),
  );
  const own = walk.room.surfaces.find((surface) => surface.name === name)?.class;
  const options = walk.room.classes.map((each) => element('option', { selected: each === own }, each));
  const classes = element('select', {}, !own && element('option', { selected: true, disabled: true }), ...options);
  classes.addEventListener('change', () => apply({ verb: 'reclass', name, class: classes.value }));
  const level = field('Middle at m', centre[2], (z) => apply({ verb: 'move', name, by: [0, 0, z - centre[2]] }));
  const more =
    kind === 'door'
      ? [field('Open %', 100 * open, (percent) => apply({ verb: 'open', name, open: percent / 100 }))]
      : [level, element('label', {}, 'Class', classes)];
  if (kind === 'box') more.push(field('Turn by °', 0, (by_deg) => apply({ verb: 'turn', name, by_deg })));
  return [...sides, ...more, action('Delete', () => apply({ verb: 'remove', name }))];
}

function ofWall(wall: Wall, apply: Apply): HTMLElement[] {
  const middle = wall.from.clone().lerp(wall.to, 0.5);
  const at = (height: number): number[] => [...middle, heightAt(wall.space.floor, middle) + height];
  const door = { on: wall.name, centre: at(DOOR_M[1] / 2), size: DOOR_M, open: 1 };
  const panel = { on: wall.name, centre: at(1.5), size: PANEL_M, material: 'acoustic_panel' };
  return [
    field('Taped length m', wall.from.distanceTo(wall.to), (length_m) =>
      apply({ verb: 'tape', wall: wall.name, length_m }),
    ),
    field('Move out by m', 0, (outward_m) => apply({ verb: 'move_wall', wall: wall.name, outward_m })),
    action('Add a doorway', () => apply({ verb: 'add', kind: 'door', keys: door })),
    action('Add a panel', () => apply({ verb: 'add', kind: 'panel', keys: panel })),
  ];
}

function ofPhoto({ number, position: [x, y] }: Photo, apply: Apply): HTMLElement[] {
  return [field('Turn by °', 0, (turn_deg) => apply({ verb: 'place_photo', number, at: [x, y], turn_deg }))];
}

/** What is added goes a little ahead of the listener. */
function ofRoom(walk: Walk, apply: Apply): HTMLElement[] {
  const ahead = (): Vector3 => {
    const way = new Vector3(1.5, 0, 0).applyAxisAngle(UP, yawOf(walk.worldFromListener));
    return walk.spaces.bare.slide(walk.listener, way.add(walk.listener), 0.6);
  };
  const addBox = (): void => {
    const centre = [...flat(ahead()), walk.spaces.bare.groundUnder(ahead()) + BOX_M[2] / 2];
    apply({ verb: 'add', kind: 'box', keys: { centre, size: BOX_M, class: 'furniture' } });
  };
  const addPanel = (): void => {
    const centre = (walk.spaces.bare.cast(new Ray(ahead(), UP))?.point ?? ahead()).toArray();
    apply({ verb: 'add', kind: 'panel', keys: { centre, size: PANEL_M, material: 'acoustic_panel' } });
  };
  const height = walk.room.blueprint?.spaces.slice(0, 1).map(({ floor, ceiling }) => {
    const greatest = Math.max(...ceiling.heights.map(([, z]) => z)) - Math.min(...floor.heights.map(([, z]) => z));
    return field('Taped height m', greatest, (length_m) => apply({ verb: 'tape', wall: null, length_m }));
  });
  return [...(height ?? []), action('Add a box', addBox), action('Add a ceiling panel', addPanel)];
}

export function shapePanel(walk: Walk, apply: Apply, undo: () => void): HTMLElement {
  const [title, form] = [element('span'), element('div', { class: 'fields' })];
  const undoing = button({ class: 'small' }, undo, 'Undo');
  const back = button({ class: 'small' }, () => walk.select(null), 'Room');
  let chosenPhoto: number | undefined;
  const show = (): void => {
    const name = walk.selectedName;
    const isChosen = (each: { name: string }): boolean => each.name === name;
    const [piece, wall] = [piecesOf(walk.room).find(isChosen), wallsOf(walk.room).find(isChosen)];
    const photo = walk.room.photos.find(({ number }) => number === chosenPhoto);
    title.textContent = photo ? `photo ${photo.number}` : ((piece ?? wall)?.name ?? 'Drag a wall, a corner or a thing');
    back.hidden = !(photo ?? piece ?? wall);
    const fields =
      (photo && ofPhoto(photo, apply)) ?? (piece && ofPiece(walk, piece, apply)) ?? (wall && ofWall(wall, apply));
    setChildren(form, ...(fields ?? ofRoom(walk, apply)));
  };
  const board = new Board(walk, apply, (photo) => {
    walk.select(null);
    chosenPhoto = photo.number;
    show();
  });
  back.addEventListener('click', () => {
    chosenPhoto = undefined;
    show();
  });
  follow([walk.selectionChanged], () => {
    if (walk.selected !== null) chosenPhoto = undefined;
    show();
  });
  follow([walk.roomChanged], () => (undoing.disabled = walk.room.steps === 0));
  addEventListener('keydown', ({ key, ctrlKey, metaKey, target }) => {
    if (!walk.isEditing || target instanceof HTMLInputElement) return;
    const piece = piecesOf(walk.room).find(({ name }) => name === walk.selectedName);
    if (key === 'Delete' && piece) apply({ verb: 'remove', name: piece.name });
    if (key === 'z' && (ctrlKey || metaKey)) undo();
  });
  return element('section', { class: 'card shape' }, board.node, element('h2', {}, title, back, undoing), form);
}
