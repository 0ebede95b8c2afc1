/** Something that happens, and those who want to know. */
export class Signal<Detail = void> {
  private readonly listeners: ((detail: Detail) => void)[] = [];

  on(listener: (detail: Detail) => void): void {
    this.listeners.push(listener);
  }

  emit(detail: Detail): void {
    for (const listener of this.listeners) listener(detail);
  }
}

/** Calls `show` now, and again after each of the signals. */
export function follow(signals: Signal[], show: () => void): void {
  for (const signal of signals) signal.on(show);
  show();
}
