import { svg } from './dom';

/** Strokes on a square of 24. */
const PATHS = {
  panorama: 'M3 6q9 3 18 0v12q-9-3-18 0zM6 14l4-3 3 2.5 2-1.5 3 2',
  bare: 'M3 4h18v16H3zM8 8h8v7H8zM3 4l5 4M21 4l-5 4M3 20l5-5M21 20l-5-5',
  furnished: 'M6 11V7q0-2 2-2h8q2 0 2 2v4M3 11h4v3h10v-3h4v7H3zM6 18v2M18 18v2',
  dense: 'M12 3l8 4.5v9L12 21l-8-4.5v-9zM4 7.5l8 4.5 8-4.5M12 12v9',
  play: 'M8 5l11 7-11 7z',
  pause: 'M8.5 5v14M15.5 5v14',
  close: 'M6 6l12 12M18 6L6 18',
  add: 'M12 5v14M5 12h14',
  sound: 'M4 9.5h4L13 5v14l-5-4.5H4zM16.5 9q2 3 0 6M19 6.5q4 5.5 0 11',
  decay: 'M5 20V5M10 20V10M15 20v-6M20 20v-3',
  plan: 'M4 4h16v10h-6v6H4zM9 10v.1',
  headset: 'M3 8q0-1 1-1h16q1 0 1 1v8q0 1-1 1h-5l-3-3-3 3H4q-1 0-1-1z',
  help: 'M9 9q0-3.5 3-3.5T15 9q0 1.5-3 3.5V14M12 18v.1',
  edit: 'M4 20l1-4L16 5l3 3L8 19zM14 7l3 3',
  photo: 'M3 7h4l2-2h6l2 2h4v12H3zM12 9.5a3.2 3.2 0 1 0 .1 0',
};

export type Icon = keyof typeof PATHS;

export function icon(name: Icon): SVGElement {
  return svg('svg', { class: 'icon', viewBox: '0 0 24 24', 'aria-hidden': 'true' }, svg('path', { d: PATHS[name] }));
}
