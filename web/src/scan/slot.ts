import { element, setChildren } from '../common/dom';
import { icon } from '../common/icons';

/** The place for one photo, which shows it once it is chosen. */
export class Slot {
  file: File | null = null;
  readonly node: HTMLElement;
  private readonly picture = element('span', { class: 'picture' }, icon('photo'));
  private readonly name = element('small', {}, 'Drop it here, or choose it');

  /** `choose` hears of the files that are picked in this slot's dialogue. */
  constructor(title: string, choose: (files: File[]) => void) {
    const input = element('input', { type: 'file', accept: 'image/*', multiple: true, 'aria-label': title });
    input.addEventListener('change', () => choose([...(input.files ?? [])]));
    this.node = element('label', { class: 'slot' }, input, this.picture, element('b', {}, title), this.name);
  }

  fill(file: File): void {
    this.file = file;
    this.name.textContent = file.name;
    this.node.classList.add('filled');
    const image = element('img', { src: URL.createObjectURL(file), alt: '' });
    image.addEventListener('load', () => URL.revokeObjectURL(image.src));
    // The scan reads formats that browsers do not show, such as TIFF.
    image.addEventListener('error', () => setChildren(this.picture, icon('photo')));
    setChildren(this.picture, image);
  }
}
