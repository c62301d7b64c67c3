// The Web Worker that holds the engine. Its first message says where that is. It answers each once, in order.
import { Undelivered } from "./connection";
import { loadWasm } from "./wasm";

export type WorkerAnswer = { response: string } | { failure: string; undelivered: boolean };
/** How many bytes of the engine have come, or that work on a request has begun. */
export type WorkerNews = number | "begun";

type Order = string | { wasm: string | Blob };

let handle: ((request: string) => Promise<string>) | undefined;
let latest = Promise.resolve();

self.onmessage = ({ data }: MessageEvent<Order>) => {
  latest = latest.then(() => carryOut(data));
};

async function carryOut(data: Order): Promise<void> {
  let answer: WorkerAnswer;
  self.postMessage("begun");
  try {
    if (typeof data !== "string") handle = await loadWasm(data.wasm, (bytes) => self.postMessage(bytes));
    answer = { response: typeof data === "string" && handle ? await handle(data) : "" };
  } catch (error) {
    const failure = error instanceof Error ? error.message : String(error);
    answer = { failure, undelivered: error instanceof Undelivered };
  }
  self.postMessage(answer);
}
