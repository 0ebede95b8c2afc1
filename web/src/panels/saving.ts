import { button, element, setChildren } from '../common/dom';
import { isStatus } from '../common/http';
import { follow } from '../common/signal';
import type { Editor } from '../editor';
import type { Walk } from '../walk';
import type { Notices } from './notices';

const CONFLICT = 409;

/** Shows while there is something to save. */
export function saveBar(walk: Walk, editor: Editor, notices: Notices): HTMLElement {
  const save = async (overrule: boolean): Promise<void> => {
    buttons.forEach((node) => (node.disabled = true));
    try {
      await editor.save(overrule);
      notices.tell('Saved to the room file.');
    } catch (error) {
      if (!isStatus(error, CONFLICT)) throw error;
      notices.warn(`Not saved: ${error.message}.`, { name: 'Save anyway', act: () => notices.attempt(save(true)) });
    } finally {
      buttons.forEach((node) => (node.disabled = false));
    }
  };
  const what = element('span');
  const buttons = [
    button({ class: 'small' }, () => notices.attempt(editor.discard()), 'Discard'),
    button({ class: 'small primary' }, () => notices.attempt(save(false)), 'Save'),
  ];
  const bar = element('div', { class: 'card saving' }, what, ...buttons);
  follow([walk.roomChanged, walk.castChanged, walk.moved], () => {
    const count = editor.edited.length;
    const changes = [
      count > 0 && `${count} ${count === 1 ? 'surface' : 'surfaces'}`,
      walk.room.steps > 0 && 'shape',
      walk.hasUnsavedSources && 'sources',
      walk.room.advice?.is_applied && 'panels',
    ];
    const text = `Changed: ${changes.filter(Boolean).join(', ')}`;
    bar.hidden = !changes.some(Boolean);
    if (what.textContent !== text) setChildren(what, text);
  });
  return bar;
}
