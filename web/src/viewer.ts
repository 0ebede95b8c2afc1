/** Joins the parts of the viewer. */

import { Vector2 } from 'three';

import { RATE } from './audio/format';
import { Graph } from './audio/graph';
import { Hearing, type Moment } from './audio/hearing';
import { renderOffline, type Take } from './audio/offline';
import { Player } from './audio/player';
import type { Source } from './cast';
import { button, element } from './common/dom';
import { fetchBytes, messageOf } from './common/http';
import { icon } from './common/icons';
import { playbackContext } from './common/playback';
import { follow } from './common/signal';
import { Headset } from './controls/headset';
import { Keys } from './controls/keys';
import { Pointer } from './controls/pointer';
import { Stick } from './controls/stick';
import { Walker } from './controls/walker';
import { Editor } from './editor';
import { advicePanel } from './panels/advice';
import { decayChart } from './panels/decay';
import { layOut } from './panels/layout';
import { modeSwitch } from './panels/modes';
import { Notices } from './panels/notices';
import { Plan } from './panels/plan';
import { saveBar } from './panels/saving';
import { SourcesPanel } from './panels/sources';
import { SurfacePanel } from './panels/surface';
import { welcome } from './panels/welcome';
import { BakedResponses } from './responses/baked';
import { Live } from './responses/live';
import type { Change } from './room/blueprint';
import type { Index, Room } from './room/description';
import { LISTENER_FROM_VIEW } from './room/frames';
import { loadSurfaces } from './room/mesh';
import { shapePanel } from './shape/panel';
import { dragInView } from './shape/view';
import { UnsavedSources } from './unsaved';
import { showSources } from './view/markers';
import { showScenery } from './view/scenery';
import { Stage } from './view/stage';
import { showTreatment } from './view/treatment';
import { FURNISHING, hasDepth, Walk } from './walk';

declare global {
  interface Window {
    /** For scripts and the console. */
    panaural: { walk: Walk; stage: Stage; hearing: Hearing; render: (take: Take) => Promise<Float32Array[]> };
  }
}

const HIDDEN_UPDATE_MS = 250;

function connect(walk: Walk, editor: Editor, unsaved: UnsavedSources): Live {
  unsaved.keep();
  const live = new Live();
  live.roomCame.on((room) => {
    const isSameRoom = room.id === walk.room.id && hasDepth(room) === hasDepth(walk.room);
    void (isSameRoom ? editor.follow(room) : unsaved.reloadPage());
  });
  return live;
}

function momentOf({ listener, worldFromListener, sources, mode, room }: Walk): Moment {
  return { listener, worldFromListener, sources, furnishing: FURNISHING[mode], speedOfSound: room.speed_of_sound_m_s };
}

/** Returns what moves the listener in each frame, and the elements that it needs. */
function steer(
  walk: Walk,
  stage: Stage,
  headset: Headset,
  apply: (change: Change) => void,
): [(seconds: number, frame?: XRFrame) => void, HTMLElement[]] {
  const [walker, keys, stick] = [new Walker(walk), new Keys(walk), new Stick()];
  const pointer = new Pointer(walk, stage, walker, apply);
  dragInView(walk, stage, apply);
  follow([walk.moved], () => {
    if (stage.renderer.xr.isPresenting) return;
    stage.camera.position.copy(walk.listener);
    stage.camera.quaternion.multiplyQuaternions(walk.worldFromListener, LISTENER_FROM_VIEW);
  });
  // A turn by nothing takes away the roll that a head was left with.
  headset.left.on(() => walker.turn(0, 0));
  const step = (seconds: number, frame?: XRFrame): void => {
    if (frame) {
      headset.step(seconds, frame);
      return;
    }
    if (keys.turning !== 0) walker.turn(keys.turning * seconds, 0);
    walker.step(keys.pace.add(stick.pace), seconds);
    pointer.step();
  };
  return [step, [stick.node, pointer.label]];
}

/** `news` is shown with the welcome. */
export async function openViewer(room: Room, { baked, scanning }: Index, news: string[]): Promise<void> {
  const [surfaces, head] = await Promise.all([loadSurfaces(room), fetchBytes(`${room.folder}head.bin`)]);
  const [walk, stage, notices] = [new Walk(room, surfaces, baked !== null), new Stage(), new Notices()];
  const [editor, unsaved] = [new Editor(walk), new UnsavedSources(walk)];
  // A browser that allows no storage has kept nothing.
  const kept = baked ? [] : await unsaved.restore().catch(() => []);
  await showScenery(walk, stage);
  showSources(walk, stage);
  showTreatment(walk, stage);

  // The smallest buffer would run dry on a phone when several sources cross-fade at once.
  const context = playbackContext({ sampleRate: RATE, latencyHint: 'balanced' });
  const graph = await Graph.create(context, head);
  const responder = baked ? new BakedResponses(baked, room.folder, walk.spaces) : connect(walk, editor, unsaved);
  const hearing = new Hearing(graph, responder);
  const player = new Player(graph, (error) => notices.warn(messageOf(error)));
  responder.trouble.on((text) => notices.setTrouble(text));
  walk.roomChanged.on(() => hearing.forget());
  // A page that lies behind an editor gets no frames, and is still heard.
  setInterval(() => hearing.update(momentOf(walk)), HIDDEN_UPDATE_MS);
  follow([walk.moved, walk.roomChanged], () => hearing.pose(momentOf(walk)));

  const greeting = welcome(walk, [...news, ...kept], scanning !== null);
  greeting.addEventListener('close', () => follow([walk.castChanged], () => player.update(walk.sources)), {
    once: true,
  });
  for (const gesture of ['click', 'touchend', 'keydown']) addEventListener(gesture, () => void context.resume());

  const headset = new Headset(walk, stage, editor);
  const enter = button(
    { class: 'primary', hidden: true },
    () => notices.attempt(headset.enter()),
    icon('headset'),
    'Enter VR',
  );
  void Headset.isSupported().then((isSupported) => (enter.hidden = !isSupported));
  const apply = (change: Change): void => notices.attempt(editor.change(change));
  const shape = !baked && room.blueprint ? shapePanel(walk, apply, () => notices.attempt(editor.undo())) : null;
  const [move, controls] = steer(walk, stage, headset, apply);
  const plan = new Plan(walk);
  const sourceUnder = (event: MouseEvent): Source | undefined =>
    event.target === stage.canvas
      ? walk.sourceOn(stage.rayThrough(new Vector2(event.clientX, event.clientY)))
      : plan.sourceUnder(event);
  const panels = layOut(walk, {
    sources: new SourcesPanel(walk, graph, notices, sourceUnder).node,
    plan: plan.node,
    shape,
    acoustics: element(
      'section',
      { class: 'card acoustics' },
      decayChart(walk),
      !baked && advicePanel(walk, editor, notices),
      new SurfacePanel(walk, editor, notices).node,
    ),
    saving: saveBar(walk, editor, notices),
    actions: [enter, button({ 'aria-label': 'Help' }, () => greeting.showModal(), icon('help'))],
  });
  document.title = `${room.name} · panaural`;
  document.body.replaceChildren(
    element(
      'main',
      { class: 'viewer' },
      stage.canvas,
      ...controls,
      ...panels,
      modeSwitch(walk),
      notices.node,
      greeting,
    ),
  );
  greeting.showModal();

  stage.run((seconds, frame) => {
    move(seconds, frame);
    hearing.update(momentOf(walk));
    if (!frame) plan.draw();
  });
  window.panaural = { walk, stage, hearing, render: (take) => renderOffline(walk.room, head, responder, take) };
}
