/** A standard's target in the viewer, and its treatment. */

import { readFileSync, writeFileSync } from 'node:fs';

import { expect, type Page } from '@playwright/test';

import { click, levelDb, render } from './signals';
import { enter, panaural, STUDY, test } from './support';

const BARE = STUDY.replace('"carpet"', '"parquet"').replace('"furnished_wall"', '"painted_block"');

async function tailDb(page: Page): Promise<number> {
  const [left] = await render(page, click(0.75), [
    { time_s: 0, mode: 'furnished', source: [4, 2, 1.6], listener: [2, 2, 1.6], yaw_deg: 0 },
  ]);
  return levelDb(left.subarray(left.length / 3));
}

test('the advice is shown, heard before and after, and saved', async ({ page, serve, study }) => {
  writeFileSync(study, BARE);
  await enter(page, (await serve([study])).url);
  await page.getByRole('button', { name: 'Materials' }).click();
  await page.getByLabel('Standard').selectOption('din18041 A4');
  await expect(page.locator('.advice')).toContainText('does not meet DIN 18041', { timeout: 60_000 });
  await expect(page.locator('.decay .target:visible')).toHaveCount(6);
  const shown = async (): Promise<number> => Number(await page.locator('.decay output').nth(3).textContent());
  const [time, tail] = [await shown(), await tailDb(page)];

  await page.getByRole('button', { name: 'After' }).click();
  await expect.poll(shown).toBeLessThan(0.85 * time);
  expect(await tailDb(page)).toBeLessThan(tail - 3);
  await page.getByRole('button', { name: 'Before' }).click();
  await expect.poll(shown).toBe(time);
  expect(readFileSync(study, 'utf8')).toBe(BARE);

  await page.getByRole('button', { name: 'After' }).click();
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await expect.poll(() => readFileSync(study, 'utf8')).toContain('[[panels]]');
  expect(readFileSync(study, 'utf8')).toContain('# wall to wall');
  await expect
    .poll(() => page.evaluate(() => window.panaural.walk.room.surfaces.map(({ name }) => name)))
    .toContain('treatment_1');
  expect(panaural('advise', study, '--standard', 'din18041', '--use', 'A4')).toMatchObject({ passes: true });
});
