import { button, element, setChildren } from '../common/dom';
import { icon } from '../common/icons';
import { follow } from '../common/signal';
import type { Mode, Walk } from '../walk';

const NAMES: Record<Mode, string> = { panorama: 'Panorama', bare: 'Bare', furnished: 'Furnished', dense: 'Dense' };
const CAPTIONS: Record<Mode, string> = {
  panorama: 'Dry sound, with no room',
  bare: 'The sound of the empty room',
  furnished: 'The model that you hear, coloured by class',
  dense: 'The photo in depth, with the furnished room’s sound',
};

export function modeName({ room }: Walk, mode: Mode): string {
  return mode === 'panorama' && room.photos.length === 0 ? 'Dry' : NAMES[mode];
}

export function modeSwitch(walk: Walk): HTMLElement {
  const caption = element('div');
  const buttons = walk.modes.map((mode, index) =>
    button({ title: `${CAPTIONS[mode]} (${index + 1})` }, () => walk.setMode(mode), icon(mode), modeName(walk, mode)),
  );
  follow([walk.modeChanged], () => {
    buttons.forEach((node, index) => (node.ariaPressed = String(walk.modes[index] === walk.mode)));
    // A new element shows for a moment again.
    setChildren(caption, element('p', { class: 'caption' }, CAPTIONS[walk.mode]));
  });
  return element(
    'nav',
    { class: 'modes', 'aria-label': 'Mode' },
    caption,
    element('div', { class: 'card' }, ...buttons),
  );
}
