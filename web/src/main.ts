import './styles/base.css';
import './styles/viewer.css';
import './styles/shape.css';
import './styles/scan.css';

import { showFailure } from './common/failure';
import { fetchJson } from './common/http';
import type { Index } from './room/description';
import { isFirstPageWanted, showFirstPage } from './scan/page';
import { openViewer } from './viewer';

/** A site's other files are named for their content, so this is the only one that could be stale. */
function loadIndex(): Promise<Index> {
  return fetchJson<Index>('viewer.json', { cache: 'no-store' });
}

async function start(): Promise<void> {
  let index = await loadIndex();
  let news: string[] = [];
  if (index.scanning && (!index.room || isFirstPageWanted())) {
    news = await showFirstPage(index.scanning, index.room);
    index = await loadIndex();
  }
  if (!index.room) throw new Error('No room is open.');
  await openViewer(index.room, index, news);
}

start().catch((error: unknown) => showFailure('The room cannot be shown', error));
