import './styles/base.css';
import './styles/viewer.css';
import './styles/scan.css';

import { element } from './common/dom';
import { fetchJson, messageOf } from './common/http';
import type { Index } from './room/description';
import { offerScan } from './scan/form';
import { openViewer } from './viewer';

async function start(): Promise<void> {
  let index = await fetchJson<Index>('viewer.json');
  let news: string[] = [];
  if (index.most_upload_bytes && (!index.room || location.search === '?scan')) {
    news = await offerScan(index.most_upload_bytes, index.room);
    history.replaceState(null, '', './');
    index = await fetchJson<Index>('viewer.json');
  }
  if (!index.room) throw new Error('No room is open.');
  await openViewer(index.room, index, news);
}

start().catch((error: unknown) => {
  const title = element('h1', {}, 'The room cannot be shown');
  document.body.replaceChildren(
    element('main', { class: 'notice', role: 'alert' }, title, element('p', {}, messageOf(error))),
  );
});
