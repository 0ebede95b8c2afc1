/** Sources keep their names and sounds: through edits on disk, reloads and saving. */

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';

import { expect, type Page } from '@playwright/test';

import { BUILT_IN } from '../src/audio/sounds';
import { floatWav } from './signals';
import { drop, enter, rows, soundLengths, sources, STUDY, test } from './support';

const TRIO = STUDY.replace(
  'source = [4, 2, 1.6]\n',
  'source_alto = [4, 2, 1.6]\nsource_bass = [4, 3, 1.6]\nsource_cello = [4, 1, 1.6] # by the sofa\n',
);
const VOICE = floatWav([new Float32Array(2000).map((_, at) => Math.sin(at / 10))]);

function ballOf(page: Page, index: number): Promise<number[]> {
  return page.evaluate((source) => {
    const { x, y } = window.panaural.walk.sources[source].position.clone().project(window.panaural.stage.camera);
    return [((1 + x) * innerWidth) / 2, ((1 - y) * innerHeight) / 2];
  }, index);
}

async function inSourcesPanel(page: Page, act: () => Promise<void>): Promise<void> {
  await page.getByRole('button', { name: 'Sources' }).click();
  await act();
  await page.getByRole('button', { name: 'Sources' }).click();
}

test('sources keep their names and sounds when one is removed, and saving twice is no conflict', async ({
  page,
  serve,
  study,
}) => {
  writeFileSync(study, TRIO);
  await enter(page, (await serve([study])).url);
  const bars = await page.locator('.decay output').allTextContents();
  await inSourcesPanel(page, () => page.getByRole('button', { name: 'Remove' }).first().click());
  await page.evaluate(() => {
    const { walk } = window.panaural;
    walk.moveSource(walk.sources[0], walk.listener.clone().set(0.504, 4, 2));
  });
  await page.getByRole('button', { name: 'Save', exact: true }).dblclick();
  await expect(page.getByText('Saved to the room file')).toBeVisible();
  await expect(page.getByRole('alert')).toHaveCount(0);
  const saved = TRIO.replace('source_alto = [4, 2, 1.6]\n', '').replace('[4, 3, 1.6]', '[0.5, 4, 2]');
  expect(readFileSync(study, 'utf8')).toBe(`${saved}\n[sounds]\nsource_bass = "drums"\nsource_cello = "marimba"\n`);
  expect(await rows(page)).toEqual(['source_bass: Drums', 'source_cello: Marimba']);

  // The server knows each of the page's built-in sounds, and the bars do not follow `source` or `listener`.
  const places = BUILT_IN.map(
    (_, index) => `source${index === 0 ? '' : `_${index}`} = [0.3, 0.3, ${1 + index / 10}]\n`,
  );
  const sounds = BUILT_IN.toReversed().map(
    ({ origin }, index) => `${places[index].split(' ')[0]} = ${JSON.stringify(origin)}\n`,
  );
  const moved = STUDY.replace('source = [4, 2, 1.6]\n', places.join('')).replace('[2, 2, 1.6]', '[5.5, 4, 2]');
  writeFileSync(study, `${moved}[sounds]\n${sounds.join('')}`);
  await expect(page.locator('.sources option:checked')).toHaveText(BUILT_IN.toReversed().map(({ name }) => name));
  expect(await page.locator('.decay output').allTextContents()).toEqual(bars);
  await expect(page.locator('.saving')).toBeHidden();
});

test('a new source and a file dropped on a ball outlast edits on disk and a reload, and are saved', async ({
  page,
  serve,
  study,
  folder,
}) => {
  writeFileSync(study, TRIO);
  await enter(page, (await serve([study])).url);
  await inSourcesPanel(page, () => page.getByRole('button', { name: 'Add' }).click());
  await drop(page, 'my voice.wav', VOICE, { at: await ballOf(page, 1) });
  const cast = ['source_alto: Guitar', 'source_bass: my voice.wav', 'source_cello: Marimba', 'source_2: Bass'];
  await expect.poll(() => rows(page)).toEqual(cast);
  const added = (await sources(page))[3];

  writeFileSync(study, TRIO.replace('[6.0, 4.5, 2.8]', '[7.0, 4.5, 2.8]').replace('[4, 1, 1.6]', '[5, 1, 1.6]'));
  await expect(page.getByText('7.0 × 4.5 × 2.8 m')).toBeVisible();
  await page.reload();
  await expect(page.getByText('unsaved changes to the sources are kept')).toBeVisible();
  await page.getByRole('button', { name: 'Start listening' }).click();
  expect([await rows(page), (await soundLengths(page))[1]]).toEqual([cast, 2000]);
  expect((await sources(page)).slice(2)).toEqual([[5, 1, 1.6], added]);

  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await expect(page.getByText('Saved to the room file')).toBeVisible();
  expect(readdirSync(folder).sort()).toEqual(['my voice.wav', 'study.toml']);
  await enter(page, (await serve([study])).url);
  expect(await rows(page)).toEqual([cast[3], cast[0], 'source_bass: my voice', cast[2]]);
  expect((await soundLengths(page))[2]).toBe(2000);
});
