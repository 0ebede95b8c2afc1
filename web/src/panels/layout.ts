/** Where the panels lie. On a small screen one of them is open at a time, chosen in the header. */

import { button, element, setChildren } from '../common/dom';
import { type Icon, icon } from '../common/icons';
import { follow } from '../common/signal';
import type { Walk } from '../walk';

export interface Panels {
  sources: HTMLElement;
  plan: HTMLElement;
  /** The editor of the room's shape, if it can be changed. */
  shape: HTMLElement | null;
  acoustics: HTMLElement;
  saving: HTMLElement;
  /** Buttons for the header. */
  actions: HTMLElement[];
}

function title(walk: Walk): HTMLElement {
  const facts = element('p');
  follow([walk.roomChanged], () => {
    const { size_m, volume_m3 } = walk.room;
    const size = `${size_m.map((side) => side.toFixed(1)).join(' × ')} m`;
    setChildren(facts, size, element('span', {}, ` · ${Math.round(volume_m3)} m³`));
  });
  return element('div', { class: 'card title' }, element('h1', {}, walk.room.name), facts);
}

export function layOut(walk: Walk, { sources, plan, shape, acoustics, saving, actions }: Panels): HTMLElement[] {
  const sheets: [string, Icon, HTMLElement][] = [
    ['Sources', 'sound', sources],
    ['Plan', 'plan', plan],
    ['Materials', 'decay', acoustics],
  ];
  const open = (wanted: HTMLElement | null): void => {
    sheets.forEach(
      ([, , sheet], index) => (tabs[index].ariaPressed = String(sheet.classList.toggle('open', sheet === wanted))),
    );
  };
  const tabs = sheets.map(([name, symbol, sheet]) =>
    button(
      { class: 'tab', 'aria-label': name },
      () => open(sheet.classList.contains('open') ? null : sheet),
      icon(symbol),
    ),
  );
  follow([walk.selectionChanged, walk.editingChanged], () =>
    open(walk.selected === null || walk.isEditing ? null : acoustics),
  );
  const edit = shape && button({ 'aria-label': 'Edit the room' }, () => walk.setEditing(!walk.isEditing), icon('edit'));
  walk.editingChanged.on(() => {
    if (edit) edit.ariaPressed = String(shape.classList.toggle('open', walk.isEditing));
  });
  return [
    element('header', {}, title(walk), element('div', { class: 'card actions' }, ...tabs, edit, ...actions)),
    element('aside', { class: 'left' }, sources, plan, shape),
    element('aside', { class: 'right' }, acoustics, saving),
  ];
}
