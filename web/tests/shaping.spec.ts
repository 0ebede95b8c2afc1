/** Changing the room's shape, by mouse and by touch. */

import { readFileSync, writeFileSync } from 'node:fs';

import { expect, type Locator, type Page } from '@playwright/test';

import { enter, listener, panaural, STUDY, test } from './support';

interface Info {
  size_m: number[];
  surfaces: { name: string; class: string | null }[];
}

const SOFA = '<img src=x onerror=alert(1)>';

async function middleOf(locator: Locator): Promise<{ x: number; y: number }> {
  return locator.evaluate((node) => {
    const { x, y, width, height } = node.getBoundingClientRect();
    return { x: x + width / 2, y: y + height / 2 };
  });
}

/** From a point of the window, by so many pixels. */
async function drag(
  page: Page,
  isTouch: boolean,
  { x, y }: { x: number; y: number },
  [right, down]: number[],
): Promise<void> {
  if (!isTouch) {
    await page.mouse.move(x, y);
    await page.mouse.down();
    await page.mouse.move(x + right, y + down, { steps: 3 });
    await page.mouse.up();
    return;
  }
  const screen = await page.context().newCDPSession(page);
  await screen.send('Input.dispatchTouchEvent', { type: 'touchStart', touchPoints: [{ x, y }] });
  for (const share of [0.5, 1]) {
    const touchPoints = [{ x: x + share * right, y: y + share * down }];
    await screen.send('Input.dispatchTouchEvent', { type: 'touchMove', touchPoints });
  }
  await screen.send('Input.dispatchTouchEvent', { type: 'touchEnd', touchPoints: [] });
}

function steps(page: Page): Promise<number> {
  return page.evaluate(() => window.panaural.walk.room.steps);
}

for (const [device, viewport, isTouch] of [
  ['a desktop', { width: 1100, height: 620 }, false],
  ['a phone', { width: 390, height: 780 }, true],
] as const) {
  test.describe(`on ${device}`, () => {
    test.use({ viewport, hasTouch: isTouch, isMobile: isTouch });

    test('a sofa goes, a wall moves, a doorway comes, and all is saved', async ({ page, serve, study }) => {
      const served = await serve([study]);
      await enter(page, served.url);
      const [plan, press] = [page.getByLabel('Plan to edit'), isTouch ? 'tap' : 'click'] as const;
      const choose = async (name: string): Promise<void> =>
        drag(page, isTouch, await middleOf(plan.getByLabel(name, { exact: true })), [0, 0]);
      const decay = (): Promise<number> => page.evaluate(() => window.panaural.walk.room.t30_s.furnished[4] ?? 0);
      await page.getByRole('button', { name: 'Edit the room' })[press]();

      const furnished = await decay();
      await choose(SOFA);
      await page.getByRole('button', { name: 'Delete' })[press]();
      await expect.poll(decay).toBeGreaterThan(1.05 * furnished);

      const [west, east] = await Promise.all(
        ['west', 'east'].map((name) => middleOf(plan.getByLabel(name, { exact: true }))),
      );
      await drag(page, isTouch, east, [(east.x - west.x) / 12, 0]);
      await expect(page.getByText('6.5 × 4.5 × 2.8 m')).toBeVisible();
      await choose('west');
      await page.getByRole('button', { name: 'Add a doorway' })[press]();
      await expect(page.getByRole('heading', { name: 'door_1' }).first()).toBeVisible();
      await page.screenshot({ path: test.info().outputPath('editing.png') });

      await choose('box_1');
      await page.getByRole('button', { name: 'Delete' })[press]();
      await expect.poll(() => steps(page)).toBe(4);
      await page.locator('.shape').getByRole('button', { name: 'Undo' })[press]();
      await expect.poll(() => steps(page)).toBe(3);
      expect(readFileSync(study, 'utf8')).toBe(STUDY);
      await page.getByRole('button', { name: 'Save', exact: true })[press]();
      await expect(page.getByText('Saved to the room file')).toBeVisible();
      await served.stop();

      const { size_m, surfaces } = panaural('info', study) as Info;
      expect(size_m[0]).toBeCloseTo(6.5, 1);
      expect(surfaces.map(({ name }) => name).slice(6)).toEqual(['box_1', 'door_1', 'door_1_gap']);
      expect(readFileSync(study, 'utf8')).toMatch(/^# My study\n[^]*# wall to wall/);
      await enter(page, (await serve([study])).url);
      await expect(page.getByText('6.5 × 4.5 × 2.8 m')).toBeVisible();
    });
  });
}

test('a click opens a door, and a wall is dragged in the view', async ({ page, serve, study }) => {
  const door = '[[doors]]\nname = "way_out"\ncentre = [6, 2, 1.05]\nsize = [0.9, 2.1]\n';
  writeFileSync(study, `${STUDY.replace('[4, 2, 1.6]', '[4, 2, 2.6]')}\n${door}`);
  await enter(page, (await serve([study])).url);
  await page.evaluate(() => {
    const { walk } = window.panaural;
    walk.turnListener(walk.worldFromListener.clone().identity());
  });
  const start = await listener(page);
  await page.mouse.click(240, 190);
  const things = (): Promise<number[] | undefined> =>
    page.evaluate(() => window.panaural.walk.room.blueprint?.things.map(({ open }) => open));
  await expect.poll(things).toEqual([0, 0, 1]);

  await page.evaluate(() => {
    window.panaural.walk.setEditing(true);
    window.panaural.walk.selectNamed('east');
    document.querySelector('.left')?.remove();
  });
  // Its foot goes down the picture, and so comes nearer.
  await drag(page, false, { x: 310, y: 200 }, [0, 20]);
  await expect.poll(() => page.evaluate(() => window.panaural.walk.room.size_m[0])).toBeLessThan(5.7);
  expect(await listener(page)).toEqual(start);
});
