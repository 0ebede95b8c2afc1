/** Transforms responses off the main thread, where it would cost a headset its frame. */

import { unpack } from './response';

addEventListener('message', ({ data }: MessageEvent<ArrayBuffer>) => {
  const response = unpack(data);
  postMessage(response, { transfer: [response.spectra.buffer] });
});
