/** The drop zone: two photos and a baseline in, a room out. */

import { button, element, onDrop, setChildren } from '../common/dom';
import { messageOf } from '../common/http';
import type { Room } from '../room/description';
import { Slot } from './slot';
import { type Outcome, scan } from './upload';

const ADVICE = [
  'Stand a 360° camera where it sees every wall, with its lens at about 1.6 m.',
  'Hide, and take a photo. Lower the camera by about 0.2 m, and take another.',
  'Measure how far you lowered it, and export both as stitched 2:1 pictures.',
];

function field(title: string, note: string, attributes: Record<string, string>): HTMLElement {
  const input = element('input', { autocomplete: 'off', ...attributes });
  return element('label', {}, element('b', {}, title), input, element('small', {}, note));
}

class ScanForm {
  readonly node: HTMLElement;
  private readonly slots: Slot[] = ['Upper photo', 'Lower photo'].map(
    (title, index) => new Slot(title, (files) => this.take(files, this.slots[index])),
  );
  private readonly fields = element(
    'fieldset',
    {},
    element('div', { class: 'slots' }, ...this.slots.map(({ node }) => node)),
    element(
      'div',
      { class: 'numbers' },
      field('Baseline', 'metres that you lowered the camera', {
        name: 'baseline_m',
        inputmode: 'decimal',
        placeholder: 'such as 0.2',
      }),
      field('Room height', 'metres, if you have taped it', {
        name: 'height_m',
        inputmode: 'decimal',
        placeholder: 'optional',
      }),
      field('Name', 'of the room’s folder', { name: 'name', placeholder: 'room', maxlength: '48' }),
    ),
    element('button', { class: 'primary large' }, 'Scan the room'),
  );
  private readonly form = element('form', {}, this.fields);
  private readonly status = element('div', { class: 'status' });

  constructor(
    private readonly mostBytes: number,
    open: Room | null,
    private readonly done: (news: string[]) => void,
  ) {
    this.form.addEventListener('submit', (event) => {
      event.preventDefault();
      void this.submit(false);
    });
    const unsaved = open?.surfaces.some((surface) => surface.is_edited)
      ? ', whose unsaved changes a new scan discards'
      : '';
    this.node = element(
      'main',
      { class: 'scan' },
      element('p', { class: 'brand' }, 'panaural'),
      element('h1', {}, 'Two photos of a room, and you can hear it'),
      element('div', { class: 'card' }, this.form, this.status),
      element('ol', {}, ...ADVICE.map((line) => element('li', {}, line))),
      open && element('p', {}, element('a', { href: './' }, `Back to ${open.name}`), unsaved),
    );
  }

  /** Of two files the scan itself finds which is the upper, so their order does no harm. */
  take(files: File[], slot?: Slot): void {
    if (this.fields.disabled || files.length === 0) return;
    setChildren(this.status);
    if (files.length > 2) this.fail(`a scan takes two photos, and these are ${files.length}`);
    else if (files.length === 1) (slot ?? this.slots.find(({ file }) => !file) ?? this.slots[0]).fill(files[0]);
    else
      files
        .toSorted((a, b) => Number(/top|up/i.test(b.name)) - Number(/top|up/i.test(a.name)))
        .forEach((file, index) => this.slots[index].fill(file));
  }

  slotAt(target: EventTarget | null): Slot | undefined {
    return this.slots.find(({ node }) => target instanceof Node && node.contains(target));
  }

  private async submit(withClassDefaults: boolean): Promise<void> {
    const [data, photos] = [new FormData(this.form), this.slots.flatMap(({ file }) => file ?? [])];
    for (const photo of photos) data.append('photo', photo);
    if (withClassDefaults) data.append('class_defaults', '');
    if (photos.reduce((sum, { size }) => sum + size, 0) > this.mostBytes) {
      this.fail(`the photos are over ${this.mostBytes / 1e6} MB together; export them as JPEG`);
      return;
    }
    const [bar, stage] = [element('progress', { value: 0 }), element('p', { role: 'status' })];
    setChildren(this.status, bar, stage);
    this.fields.disabled = true;
    const show = (text: string, done: number): void => void ([stage.textContent, bar.value] = [`${text}…`, done]);
    const failure = (error: unknown): Outcome => ({
      type: 'failed',
      message: messageOf(error),
      offers_class_defaults: false,
    });
    const outcome = await scan(data, show).catch(failure);
    if (outcome.type === 'scanned') {
      this.done([`The room is saved in ${outcome.folder}`, ...outcome.warnings]);
      return;
    }
    this.fields.disabled = false;
    this.fail(outcome.message, outcome.offers_class_defaults);
  }

  private fail(message: string, offersClassDefaults = false): void {
    const retry = button({}, () => void this.submit(true), 'Scan with typical materials instead');
    const title = element('b', {}, 'The scan failed');
    setChildren(
      this.status,
      element(
        'div',
        { class: 'failure', role: 'alert' },
        title,
        element('p', {}, message),
        offersClassDefaults && retry,
      ),
    );
  }
}

/** Shows the form until a scan has worked. Resolves with what there is to tell of it. */
export function offerScan(mostBytes: number, open: Room | null): Promise<string[]> {
  const dropping = new AbortController();
  return new Promise((resolve) => {
    const form = new ScanForm(mostBytes, open, (news) => {
      dropping.abort();
      resolve(news);
    });
    onDrop((files, target) => form.take(files, form.slotAt(target)), dropping.signal);
    document.body.replaceChildren(form.node);
  });
}
