import type { Graph } from '../audio/graph';
import { decodeSound } from '../audio/sounds';
import { button, element, onDrop, setChildren } from '../common/dom';
import { icon } from '../common/icons';
import { follow } from '../common/signal';
import type { Source, Walk } from '../walk';
import type { Notices } from './notices';

/** The list of sources with what each plays, and the volume. It also takes the files that are dropped on the page. */
export class SourcesPanel {
  readonly node: HTMLElement;
  private readonly rows = new Map<Source, { node: HTMLElement; show: () => void }>();
  private readonly picker = element('input', { type: 'file', accept: 'audio/*', hidden: true });

  constructor(
    private readonly walk: Walk,
    graph: Graph,
    private readonly notices: Notices,
  ) {
    const list = element('div', { class: 'rows' });
    const add = button({ class: 'small' }, () => walk.addSource(), icon('add'), 'Add');
    const volume = element('input', { type: 'range', min: -30, max: 18, value: 0, 'aria-label': 'Volume' });
    volume.addEventListener('input', () => graph.setVolume(volume.valueAsNumber));
    this.node = element(
      'section',
      { class: 'card sources' },
      element('h2', {}, element('span', {}, 'Sources'), !walk.isBaked && add),
      list,
      element('label', { class: 'volume' }, icon('sound'), volume),
      this.picker,
    );
    follow([walk.castChanged], () => {
      add.disabled = walk.sources.length >= walk.room.most_sources;
      this.update(list);
    });
    this.picker.addEventListener('change', () => {
      this.play([...(this.picker.files ?? [])], walk.active);
      this.picker.value = '';
    });
    onDrop((files, target) => {
      const under = [...this.rows].find(([, { node }]) => target instanceof Node && node.contains(target));
      this.play(files, under?.[0] ?? walk.active);
    });
  }

  /** The first file goes to `source`, and each other one to a new source while there is room for more. */
  private play(files: File[], source: Source): void {
    const { walk } = this;
    const take = async (file: File, index: number): Promise<void> => {
      const sound = await decodeSound(file.name, file);
      const isAdded = index > 0 && !walk.isBaked && walk.sources.length < walk.room.most_sources;
      walk.sounds.push(sound);
      if (isAdded) walk.addSource();
      walk.changeSource(isAdded ? walk.active : source, index === 0 || isAdded ? { sound, isPlaying: true } : {});
    };
    files.forEach((file, index) => this.notices.attempt(take(file, index)));
  }

  /** Rows are kept, so that the keyboard's focus stays where it is. */
  private update(list: HTMLElement): void {
    for (const [source, { node }] of this.rows) {
      if (this.walk.sources.includes(source)) continue;
      node.remove();
      this.rows.delete(source);
    }
    for (const source of this.walk.sources) {
      const row = this.rows.get(source) ?? this.row(source);
      if (!this.rows.has(source)) list.append(row.node);
      this.rows.set(source, row);
      row.show();
    }
  }

  private row(source: Source): { node: HTMLElement; show: () => void } {
    const { walk } = this;
    const toggle = button({ class: 'toggle' }, () => walk.changeSource(source, { isPlaying: !source.isPlaying }));
    toggle.style.background = source.colour;
    const choice = element('select', { 'aria-label': 'Sound' });
    choice.addEventListener('change', () => {
      const sound = walk.sounds.at(choice.selectedIndex);
      walk.changeSource(source, sound ? { sound, isPlaying: true } : {});
      if (!sound) this.picker.click();
      // The keys are for walking again.
      choice.blur();
    });
    const remove = button({ class: 'plain', 'aria-label': 'Remove' }, () => walk.removeSource(source), icon('close'));
    const show = (): void => {
      toggle.ariaLabel = source.isPlaying ? 'Pause' : 'Play';
      setChildren(toggle, icon(source.isPlaying ? 'pause' : 'play'));
      setChildren(
        choice,
        ...walk.sounds.map(({ name }) => element('option', {}, name)),
        element('option', {}, 'A file of yours…'),
      );
      choice.selectedIndex = walk.sounds.indexOf(source.sound);
      remove.hidden = walk.isBaked || walk.sources.length === 1;
    };
    return { node: element('div', {}, toggle, choice, remove), show };
  }
}
