import type { Response } from './format';
import UnpackingWorker from './unpacker.worker?worker';

const worker = new UnpackingWorker();
/** The worker answers in the order in which it is asked. */
const waiting: { resolve: (response: Response) => void; reject: (error: Error) => void }[] = [];

worker.addEventListener('message', ({ data }: MessageEvent<Response>) => waiting.shift()?.resolve(data));
worker.addEventListener('error', () => waiting.shift()?.reject(new Error('a response is damaged')));

export function unpackAside(bytes: ArrayBuffer): Promise<Response> {
  worker.postMessage(bytes, [bytes]);
  return new Promise((resolve, reject) => waiting.push({ resolve, reject }));
}
