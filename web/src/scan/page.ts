/** The first page of a server that was given no room: a form for photos, and the rooms that were made from earlier ones. */

import { button, element, onDrop, setChildren } from '../common/dom';
import { messageOf, postJson } from '../common/http';
import type { Room, Scanning } from '../room/description';
import type { Capture, Refuse } from './capture';
import { Pair } from './pair';
import { Snapshots } from './snapshots';
import { followScan, type Outcome, type Progress, send } from './upload';

const FORM_QUERY = '?scan';
/** In the address during a scan, so that a reload finds the outcome even of one that has just ended. */
const RUNNING_QUERY = '?scanning';

export function isFirstPageWanted(): boolean {
  return [FORM_QUERY, RUNNING_QUERY].includes(location.search);
}

class FirstPage {
  readonly node: HTMLElement;
  private capture: Capture;
  private readonly tabs: Map<Capture, HTMLElement>;
  private readonly fields = element('fieldset');
  private readonly form = element('form', {}, this.fields);
  private readonly advice = element('ol');
  private readonly status = element('div', { class: 'status' });
  private readonly rooms = element('fieldset', { class: 'rooms' });

  constructor(
    private readonly scanning: Scanning,
    open: Room | null,
    private readonly done: (news: string[]) => void,
  ) {
    const refuse: Refuse = (message) => (message === null ? setChildren(this.status) : this.fail(message));
    const captures = [new Pair(refuse), new Snapshots(scanning.most_snapshots, refuse)];
    this.tabs = new Map(captures.map((capture) => [capture, button({}, () => this.choose(capture), capture.name)]));
    this.capture = captures[0];
    this.choose(this.capture);
    this.form.addEventListener('submit', (event) => {
      event.preventDefault();
      this.submit(false);
    });
    setChildren(
      this.rooms,
      element('legend', {}, 'Your rooms'),
      ...scanning.rooms.map((name) => button({}, () => void this.open(name), name.replace(/\.room$/, ''))),
    );
    const unsaved =
      open && (open.steps > 0 || open.surfaces.some((surface) => surface.is_edited))
        ? ', whose unsaved materials another room discards'
        : '';
    this.node = element(
      'main',
      { class: 'scan' },
      element('p', { class: 'brand' }, 'panaural'),
      element('h1', {}, 'Photograph a room, and you can hear it'),
      scanning.rooms.length > 0 && this.rooms,
      open && element('p', {}, element('a', { href: './' }, `Back to ${open.name}`), unsaved),
      element('div', { class: 'card' }, this.form, this.status),
      this.advice,
    );
    if (scanning.is_running || location.search === RUNNING_QUERY) void this.watch(followScan);
  }

  take(files: File[], target: EventTarget | null): void {
    if (!this.fields.disabled && files.length > 0) this.capture.take(files, target);
  }

  private choose(capture: Capture): void {
    this.capture = capture;
    for (const [other, tab] of this.tabs) tab.ariaPressed = String(other === capture);
    const [tabs, start] = [
      element('div', { class: 'tabs' }, ...this.tabs.values()),
      element('button', { class: 'primary large' }, 'Scan the room'),
    ];
    setChildren(this.fields, tabs, ...capture.nodes, start);
    setChildren(this.advice, ...capture.advice.map((line) => element('li', {}, line)));
    setChildren(this.status);
  }

  private async open(name: string): Promise<void> {
    this.setBusy(true);
    setChildren(this.status, element('p', { role: 'status' }, 'opening the room…'));
    try {
      await postJson('open', name);
      this.done([]);
    } catch (error) {
      this.setBusy(false);
      this.tell('The room cannot be opened', messageOf(error));
    }
  }

  private submit(withClassDefaults: boolean): void {
    const [data, { photos }, mostBytes] = [new FormData(this.form), this.capture, this.scanning.most_upload_bytes];
    for (const photo of photos) data.append('photo', photo);
    if (withClassDefaults) data.append('class_defaults', '');
    if (photos.reduce((sum, { size }) => sum + size, 0) > mostBytes)
      this.fail(`the photos are over ${mostBytes / 1e6} MB together; export them as JPEG`);
    else void this.watch((progress) => send(data, progress).then(() => followScan(progress)));
  }

  private async watch(scan: (progress: Progress) => Promise<Outcome>): Promise<void> {
    const [bar, stage] = [element('progress', { value: 0 }), element('p', { role: 'status' })];
    setChildren(this.status, bar, stage);
    this.setBusy(true);
    history.replaceState(null, '', RUNNING_QUERY);
    const outcome = await scan((text, done) => void ([stage.textContent, bar.value] = [`${text}…`, done])).catch(
      (error: unknown): Outcome => ({ type: 'failed', message: messageOf(error), offers_class_defaults: false }),
    );
    if (outcome.type === 'scanned') {
      this.done([`The room is saved in ${outcome.folder}`, ...outcome.warnings]);
      return;
    }
    history.replaceState(null, '', FORM_QUERY);
    this.setBusy(false);
    // After a reload the form has no photos to send again.
    this.fail(outcome.message, outcome.offers_class_defaults && this.capture.photos.length > 0);
  }

  private setBusy(isBusy: boolean): void {
    this.fields.disabled = this.rooms.disabled = isBusy;
  }

  private fail(message: string, offersClassDefaults = false): void {
    const retry = button({}, () => this.submit(true), 'Scan with typical materials instead');
    this.tell('The scan failed', message, ...(offersClassDefaults ? [retry] : []));
  }

  private tell(title: string, message: string, ...actions: HTMLElement[]): void {
    const parts = [element('b', {}, title), element('p', {}, message), ...actions];
    setChildren(this.status, element('div', { class: 'failure', role: 'alert' }, ...parts));
    this.status.scrollIntoView({ block: 'nearest' });
  }
}

/** Shows the page until a room is open. Resolves with what there is to tell of it. */
export function showFirstPage(scanning: Scanning, open: Room | null): Promise<string[]> {
  const dropping = new AbortController();
  return new Promise((resolve) => {
    const page = new FirstPage(scanning, open, (news) => {
      dropping.abort();
      history.replaceState(null, '', './');
      resolve(news);
    });
    onDrop((files, { target }) => page.take(files, target), dropping.signal);
    document.body.replaceChildren(page.node);
  });
}
