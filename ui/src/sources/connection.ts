import type { Reply } from "./core";
import { Died, Undelivered } from "./failures";

export type WorkerAnswer = Reply | { failure: string; undelivered: boolean };
/** How many bytes of the engine have come, or that work on a request has begun. */
type WorkerNews = number | "begun";

export interface Connection {
  /** `patience` is how many seconds of work the request may take. */
  ask(request: string, op: string, patience: number): Promise<Reply>;
  close(): void;
  dead?: boolean;
}

/** A living worker with nothing else to do takes up a request within this many seconds. */
const longestSilence = 5;

export async function inWorker(
  worker: Worker,
  wasm: string | Blob,
  report: (bytes: number) => void,
): Promise<Connection> {
  const waiting: { op: string; patience: number; resolve(reply: Reply): void; reject(error: Error): void }[] = [];
  let [begun, silent] = [true, 0];
  const die = (reason: string): void => {
    connection.dead = true;
    clearInterval(watch);
    worker.terminate();
    for (const [place, { op, reject }] of waiting.splice(0).entries()) {
      reject(new Died(reason, begun && place === 0 ? op : undefined));
    }
  };
  // A worker that is closed or stuck raises no event. Ticks are counted, as a clock would count a laptop's sleep.
  const watch = setInterval(() => {
    if (waiting[0] && ++silent > (begun ? waiting[0].patience : longestSilence)) die("no answer came");
  }, 1000);
  worker.onmessage = ({ data }: MessageEvent<WorkerAnswer | WorkerNews>) => {
    silent = 0;
    if (typeof data === "number") report(data);
    else if (data === "begun") begun = true;
    else if ("failure" in data) {
      if (data.undelivered) waiting.shift()?.reject(new Undelivered(data.failure));
      die(data.failure);
    } else {
      begun = false;
      waiting.shift()?.resolve(data);
    }
  };
  worker.onerror = (event) => {
    event.preventDefault();
    die(event.message || "its worker failed");
  };
  const ask = (message: unknown, op: string, patience: number): Promise<Reply> =>
    new Promise((resolve, reject) => {
      waiting.push({ op, patience, resolve, reject });
      worker.postMessage(message);
    });
  const connection: Connection = { ask, close: () => die("it was shut down") };
  await ask({ wasm }, "load", 120);
  return connection;
}
