import { button, element } from '../common/dom';
import { messageOf } from '../common/http';
import { icon } from '../common/icons';

const BRIEF_MS = 5000;

/** Messages over the scene. */
export class Notices {
  private readonly trouble = element('p', { class: 'card trouble', role: 'alert', hidden: true });
  readonly node = element('div', { class: 'notices' }, this.trouble);

  /** Good news goes away by itself. */
  tell(text: string): void {
    const note = element('p', { class: 'card', role: 'status' }, text);
    this.node.append(note);
    setTimeout(() => note.remove(), BRIEF_MS);
  }

  /** A warning stays until it is dismissed or answered. */
  warn(text: string, answer?: { name: string; act: () => void }): void {
    const note = element('p', { class: 'card trouble', role: 'alert' }, element('span', {}, text));
    if (answer) note.append(button({ class: 'small' }, answer.act, answer.name));
    note.append(button({ class: 'plain', 'aria-label': 'Dismiss' }, () => note.remove(), icon('close')));
    note.addEventListener('click', ({ target }) => {
      if (target instanceof HTMLButtonElement) note.remove();
    });
    this.node.append(note);
  }

  /** A state that lasts until it is set to `null`. */
  setTrouble(text: string | null): void {
    this.trouble.hidden = text === null;
    if (this.trouble.textContent !== (text ?? '')) this.trouble.textContent = text;
  }

  attempt(work: Promise<unknown>): void {
    work.catch((error: unknown) => this.warn(messageOf(error)));
  }
}
