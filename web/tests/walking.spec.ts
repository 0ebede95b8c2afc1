/** The page on a screen: what it draws, and how it is steered. */

import { appendFileSync, cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';

import { expect, type Page } from '@playwright/test';

import { BUILT_IN } from '../src/audio/sounds';
import { floatWav, peak } from './signals';
import {
  drop,
  enter,
  frames,
  listener,
  lookDown,
  open,
  panaural,
  responseCount,
  sources,
  STUDY,
  test,
} from './support';

declare global {
  interface Window {
    meter: AnalyserNode;
  }
}

/** The canvas in shades of grey, at a small size. */
async function picture(page: Page): Promise<number[]> {
  await frames(page);
  return page.evaluate(() => {
    const { renderer, scene, camera, canvas } = window.panaural.stage;
    const pen = new OffscreenCanvas(48, 36).getContext('2d');
    renderer.render(scene, camera);
    pen?.drawImage(canvas, 0, 0, 48, 36);
    return [...(pen?.getImageData(0, 0, 48, 36).data ?? [])].filter((_, at) => at % 4 === 1);
  });
}

function meanGap(first: number[], second: number[]): number {
  return first.reduce((sum, level, at) => sum + Math.abs(level - second[at]), 0) / first.length;
}

async function hold(page: Page, key: string, until: () => Promise<boolean>): Promise<void> {
  await page.keyboard.down(key);
  await expect.poll(until, { intervals: [100] }).toBe(true);
  await frames(page, 10);
  await page.keyboard.up(key);
}

test('each mode draws a scanned room, and nothing is drawn while nothing moves', async ({ page, serve, scan }, {
  outputDir,
}) => {
  await enter(page, (await serve([scan.room])).url);
  await lookDown(page);
  const show = async (name: string): Promise<number[]> => {
    await page.getByRole('button', { name, exact: true }).click();
    await page.screenshot({ path: join(outputDir, `${name}.png`) });
    return picture(page);
  };
  const [panorama, bare, furnished, dense] = [
    await show('Panorama'),
    await show('Bare'),
    await show('Furnished'),
    await show('Dense'),
  ];
  for (const shown of [panorama, bare, furnished, dense]) expect(new Set(shown).size).toBeGreaterThan(25);
  expect(meanGap(panorama, bare)).toBeGreaterThan(10);
  expect(meanGap(bare, furnished)).toBeGreaterThan(0.5);
  // From the camera's place the dense geometry is the photo. From elsewhere it is not.
  expect(meanGap(panorama, dense)).toBeLessThan(1);
  await page.evaluate(() => window.panaural.walk.moveListener(window.panaural.walk.listener.clone().addScalar(0.5)));
  expect(meanGap(await picture(page), await show('Panorama'))).toBeGreaterThan(1);

  const drawn = (): Promise<number> => page.evaluate(() => window.panaural.stage.framesDrawn);
  const before = await drawn();
  await frames(page, 10);
  expect(await drawn()).toBe(before);
});

test('keys walk, reflections follow, and walls hold', async ({ page, serve, study }) => {
  await enter(page, (await serve([study])).url);
  await hold(page, 's', async () => (await listener(page))[0] < 0.19);
  await hold(page, 'a', async () => (await listener(page))[1] > 4.31);
  await hold(page, 'e', async () => (await listener(page))[2] > 2.61);
  const corner = [0.18, 4.32, 2.62];
  (await listener(page)).forEach((value, axis) => expect(value).toBeCloseTo(corner[axis], 2));
  expect(await responseCount(page)).toBeGreaterThan(5);
});

test('sources are dragged, added, and given a dropped file', async ({ page, serve, study }) => {
  await enter(page, (await serve([study])).url);
  await page.mouse.move(240, 180);
  await page.mouse.down();
  await page.mouse.move(120, 180, { steps: 3 });
  await frames(page);
  expect((await sources(page))[0][1]).toBeGreaterThan(2.5);
  await page.mouse.wheel(0, -3000);
  await frames(page);
  await page.mouse.up();
  const [[x, y]] = await sources(page);
  expect(Math.max(x / 6, y / 4.5)).toBeGreaterThan(0.97);
  expect(Math.max(x / 6, y / 4.5)).toBeLessThan(1);

  await page.getByRole('button', { name: 'Sources' }).click();
  await page.getByRole('button', { name: 'Add' }).click();
  const wave = new Float32Array(2000).map((_, at) => Math.sin(at / 10));
  await drop(page, '<b>antiphase.wav', floatWav([wave, wave.map((sample) => -sample)]));
  await expect(page.locator('.sources option:checked')).toHaveText(['Guitar', '<b>antiphase.wav']);
  await drop(page, 'notes.txt', Buffer.from('no sound'));
  await expect(page.getByRole('alert')).toContainText('notes.txt is no sound');

  // With no decoder, only the header can tell the length.
  await page.evaluate(() => {
    OfflineAudioContext.prototype.decodeAudioData = () => Promise.reject(new Error('decoded'));
  });
  const [header, rate, seconds] = [floatWav([new Float32Array(0)]), 8000, 21 * 60];
  header.writeUInt32LE(36 + 4 * rate * seconds, 4);
  header.writeUInt32LE(rate, 24);
  header.writeUInt32LE(4 * rate, 28);
  header.writeUInt32LE(4 * rate * seconds, 40);
  await drop(page, 'lecture.wav', header, { zeros: 4 * rate * seconds });
  await expect(page.getByText('lecture.wav is over 20 minutes')).toBeVisible();
});

test('sound reaches the headphones, Space silences it, and each built-in sound is in range', async ({
  page,
  serve,
  study,
}) => {
  await page.addInitScript(() => {
    window.AudioContext = class extends AudioContext {
      override get destination(): AudioDestinationNode {
        window.meter = new AnalyserNode(this, { fftSize: 32_768 });
        window.meter.connect(super.destination);
        return window.meter as AudioNode as AudioDestinationNode;
      }
    };
  });
  const loudest = (): Promise<number> =>
    page.evaluate(() => {
      const samples = new Float32Array(window.meter.fftSize);
      window.meter.getFloatTimeDomainData(samples);
      return Math.max(...samples.map(Math.abs));
    });
  await enter(page, (await serve([study])).url);
  await expect.poll(loudest).toBeGreaterThan(0.01);
  await page.keyboard.press('Space');
  await expect.poll(loudest).toBeLessThan(1e-5);

  for (const { name, samples } of BUILT_IN) {
    expect(peak(await samples()), name).toBeGreaterThan(0.05);
    expect(
      (await samples()).every((sample) => Math.abs(sample) <= 0.501),
      name,
    ).toBe(true);
  }
});

test('a click on the plan goes to a photo, from which the dense mode is then drawn', async ({
  page,
  serve,
  scan,
  folder,
}) => {
  const tour = join(folder, 'tour.room');
  cpSync(scan.room, tour, { recursive: true });
  const second = 'position = [0.6, 0, 1.4]\nrotation = [0, 0, 1, 0]\nphoto = "photo.jpg"\ndepth = "depth.npy"';
  appendFileSync(join(tour, 'room.toml'), `\n[[cameras]]\n${second}\n`);
  await enter(page, (await serve([tour])).url);
  await page.getByRole('button', { name: 'Dense', exact: true }).click();
  await page.getByRole('button', { name: 'Plan' }).click();
  const first = await picture(page);
  const plan = await page.getByRole('img', { name: 'Floor plan' }).boundingBox();
  if (!plan) throw new Error('The plan is not shown.');
  const { min, max } = await page.evaluate(() => window.panaural.walk.spaces.furnished.bounds);
  const margin = (plan.width * 14) / 464;
  const perMetre = Math.min((plan.width - 2 * margin) / (max.x - min.x), (plan.height - 2 * margin) / (max.y - min.y));
  await page.mouse.click(
    plan.x + plan.width / 2 + (0.6 - (min.x + max.x) / 2) * perMetre + 2,
    plan.y + plan.height / 2 + ((min.y + max.y) / 2) * perMetre,
  );
  expect((await listener(page)).map((metres) => metres.toFixed(3))).toEqual(['0.600', '0.000', '1.400']);
  await expect.poll(async () => meanGap(await picture(page), first)).toBeGreaterThan(5);
});

test('a click on the plan is a walk even beside a source, and Space pauses after a button', async ({
  page,
  serve,
  study,
}) => {
  await enter(page, (await serve([study])).url);
  await page.getByRole('button', { name: 'Plan' }).click();
  const plan = await page.getByRole('img', { name: 'Floor plan' }).boundingBox();
  if (!plan) throw new Error('The plan is not shown.');
  // The room fills the plan but for a margin of 14 in 464.
  const perMetre = (plan.width * 436) / 464 / 6;
  const onPlan = (x: number, y: number): [number, number] => [
    plan.x + plan.width / 2 + (x - 3) * perMetre,
    plan.y + plan.height / 2 - (y - 2.25) * perMetre,
  ];
  for (const y of [2.4, 1.8]) {
    await page.mouse.click(...onPlan(4.1, y));
    expect(await sources(page)).toEqual([[4, 2, 1.6]]);
    expect(await listener(page)).toEqual([expect.closeTo(4.1, 1), expect.closeTo(y, 1), 1.6]);
  }
  await page.mouse.move(...onPlan(3.95, 2.1));
  await page.mouse.down();
  await page.mouse.move(...onPlan(2.95, 3.1), { steps: 3 });
  await page.mouse.up();
  expect(await sources(page)).toEqual([[expect.closeTo(3, 1), expect.closeTo(3, 1), 1.6]]);

  const playing = (): Promise<boolean[]> =>
    page.evaluate(() => window.panaural.walk.sources.map(({ isPlaying }) => isPlaying));
  await page.getByRole('button', { name: 'Sources' }).click();
  await page.getByRole('button', { name: 'Add' }).click();
  await page.keyboard.press('Space');
  expect(await playing()).toEqual([false, false]);
  await page.getByRole('slider').click();
  await page.keyboard.press('Space');
  expect(await playing()).toEqual([true, true]);
  // Whoever comes to a button with the Tab key presses it with Space.
  await page.getByRole('button', { name: 'Pause' }).first().focus();
  await page.keyboard.press('Shift+Tab');
  await page.keyboard.press('Space');
  expect(await playing()).toEqual([true, true, true]);
});

test('after a restart the page asks for the new token, and recovers with it', async ({ page, serve, study }) => {
  const first = await serve([study]);
  await enter(page, first.url);
  await expect.poll(() => responseCount(page)).toBeGreaterThan(0);
  await page.evaluate(() => {
    const { walk } = window.panaural;
    walk.moveSource(walk.sources[0], walk.listener.clone().set(1, 1, 1));
  });
  await first.stop();
  await expect(page.getByRole('alert')).toContainText('connection');
  await page.keyboard.press('2');

  const second = await serve([study, '--port', new URL(first.url).port]);
  await expect(page.getByRole('alert')).toContainText('new token');
  await open(page, second.url);
  await expect(page.getByText('Your unsaved changes to the sources are kept')).toBeVisible();
  await page.getByRole('button', { name: 'Start listening' }).click();
  await expect.poll(() => responseCount(page)).toBeGreaterThan(0);
});

test('a server on another port of the computer is not sent the token', async ({ page, serve, host, study, folder }) => {
  await enter(page, (await serve([study])).url);
  writeFileSync(join(folder, 'index.html'), 'Another page');
  const answer = await page.goto(await host(folder));
  expect(await answer?.request().allHeaders()).not.toHaveProperty('cookie');
  expect(await page.context().cookies()).toHaveLength(1);
});

test('an exported scan draws', async ({ page, host, scan, folder }) => {
  panaural('export', scan.room, '--spacing', '3', '-o', join(folder, 'site'));
  await enter(page, await host(join(folder, 'site')));
  expect(new Set(await picture(page)).size).toBeGreaterThan(25);
  await expect.poll(() => responseCount(page)).toBeGreaterThan(0);
});

test.describe('on a phone, over the network', () => {
  test.use({ viewport: { width: 320, height: 560 }, hasTouch: true, isMobile: true, ignoreHTTPSErrors: true });

  test('the stick walks, a finger looks round, and a tap chooses a surface', async ({ page, serve, study }) => {
    await enter(page, (await serve([study, '--network', '--address', '127.0.0.1'])).url);
    expect(page.url()).toMatch(/^https:[^?]*$/);
    const device = await page.context().newCDPSession(page);
    const swipe = async (
      x: number,
      y: number,
      right: number,
      down: number,
      until: () => Promise<boolean>,
    ): Promise<void> => {
      await device.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [{ x, y }] });
      await device.send('Input.dispatchTouchEvent', {
        type: 'touchMove',
        touchPoints: [{ x: x + right, y: y + down }],
      });
      await expect.poll(until, { intervals: [100] }).toBe(true);
      await device.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
    };
    await swipe(78, 380, 0, 40, async () => (await listener(page))[0] < 1.7);
    await swipe(100, 230, 120, -100, () => page.evaluate(() => window.panaural.walk.worldFromListener.z > 0.1));
    await page.touchscreen.tap(200, 430);
    await expect(page.getByRole('heading', { name: 'floor' })).toBeVisible();
    await expect.poll(() => responseCount(page)).toBeGreaterThan(1);
  });

  test('a tap on a surface presses nothing of what opens under it', async ({ page, serve, study }) => {
    await page.setViewportSize({ width: 360, height: 740 });
    await enter(page, (await serve([study])).url);
    await page.evaluate(() => void window.panaural.walk.addSource());
    const select = (surface: number | null): Promise<void> =>
      page.evaluate((index) => window.panaural.walk.select(index), surface);
    await select(0);
    const buttons = [page.locator('.materials button').first(), ...(await page.locator('.saving button').all())];
    const boxes = await Promise.all(buttons.map((button) => button.boundingBox()));
    expect(boxes.filter(Boolean)).toHaveLength(3);
    const posted: string[] = [];
    page.on('request', (request) => request.method() === 'POST' && posted.push(request.url()));
    for (const { x, y, width, height } of boxes.flatMap((box) => box ?? [])) {
      await select(null);
      await page.touchscreen.tap(x + 0.8 * width, y + height / 2);
      await expect(page.getByRole('searchbox')).toBeVisible();
      await frames(page, 5);
    }
    expect([posted, (await sources(page)).length, readFileSync(study, 'utf8')]).toEqual([[], 2, STUDY]);
    await page.getByRole('button', { name: 'Discard' }).tap();
    await expect.poll(() => sources(page)).toHaveLength(1);
  });
});
