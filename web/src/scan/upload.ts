import { HttpError, UNREACHABLE } from '../common/http';

/** See `server/src/viewer/scan.rs`. */
export type Outcome =
  | { type: 'scanned'; folder: string; warnings: string[] }
  | { type: 'failed'; message: string; offers_class_defaults: boolean };
type Line = Outcome | { type: 'progress'; stage: string; done: number };

/** The share of the bar that sending the photos takes. */
const SENDING = 0.1;

/** Sends the form, and follows the scan to its end. `fetch` would tell nothing of the upload's progress. */
export function scan(form: FormData, progress: (stage: string, done: number) => void): Promise<Outcome> {
  const request = new XMLHttpRequest();
  const lastLine = (): Line | null => JSON.parse(request.responseText.split('\n').at(-2) ?? 'null') as Line | null;
  request.upload.onprogress = ({ loaded, total }) => progress('sending the photos', (SENDING * loaded) / total);
  request.onprogress = () => {
    const line = request.status === 200 ? lastLine() : null;
    if (line?.type === 'progress') progress(line.stage, SENDING + (1 - SENDING) * line.done);
  };
  request.open('POST', 'scan');
  request.send(form);
  return new Promise((resolve, reject) => {
    request.onerror = () => reject(new Error(UNREACHABLE));
    request.onload = () => {
      const line = request.status === 200 ? lastLine() : null;
      if (line && line.type !== 'progress') resolve(line);
      else if (request.status === 200) reject(new Error('the scan ended without a result'));
      else reject(new HttpError(request.status, request.responseText));
    };
  });
}
