/** Where the panels lie. On a small screen one of them is open at a time, chosen in the header. */

import { button, element, setChildren } from '../common/dom';
import { type Icon, icon } from '../common/icons';
import { follow } from '../common/signal';
import type { Walk } from '../walk';

export interface Panels {
  sources: HTMLElement;
  plan: HTMLElement;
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

export function layOut(walk: Walk, { sources, plan, acoustics, saving, actions }: Panels): HTMLElement[] {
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
  walk.selectionChanged.on(() => open(walk.selected === null ? null : acoustics));
  return [
    element('header', {}, title(walk), element('div', { class: 'card actions' }, ...tabs, ...actions)),
    element('aside', { class: 'left' }, sources, plan),
    element('aside', { class: 'right' }, acoustics, saving),
  ];
}
