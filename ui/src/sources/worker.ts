// The Web Worker that holds the engine. Its first message says where that is. It answers each once, in order.
import { Undelivered } from "./connection";
import { loadWasm } from "./wasm";

export type WorkerAnswer = { response: string } | { failure: string; undelivered: boolean };
/** How many bytes of the engine have come, or that work on a request has begun. */
export type WorkerNews = number | "begun";

let handle: ((request: string) => string) | undefined;

self.onmessage = async ({ data }: MessageEvent<string | { wasm: string | Blob }>) => {
  let answer: WorkerAnswer;
  self.postMessage("begun");
  try {
    if (typeof data !== "string") handle = await loadWasm(data.wasm, (bytes) => self.postMessage(bytes));
    answer = { response: typeof data === "string" && handle ? handle(data) : "" };
  } catch (error) {
    const failure = error instanceof Error ? error.message : String(error);
    answer = { failure, undelivered: error instanceof Undelivered };
  }
  self.postMessage(answer);
};
