// The Web Worker that holds the engine. Its first message says where that is. It answers each once, in order.
import type { WorkerAnswer } from "./connection";
import type { Reply } from "./core";
import { Undelivered } from "./failures";
import { loadWasm } from "./wasm";

type Order = string | { wasm: string | Blob };

let handle: ((request: string) => Reply) | undefined;

// Only the first message waits for anything, and no other is sent until it is answered.
self.onmessage = async ({ data }: MessageEvent<Order>) => {
  let answer: WorkerAnswer;
  self.postMessage("begun");
  try {
    if (typeof data !== "string") handle = await loadWasm(data.wasm, (bytes) => self.postMessage(bytes));
    answer = typeof data === "string" && handle ? handle(data) : { response: "" };
  } catch (error) {
    const failure = error instanceof Error ? error.message : String(error);
    answer = { failure, undelivered: error instanceof Undelivered };
  }
  self.postMessage(answer, { transfer: "trace" in answer && answer.trace ? [answer.trace.buffer] : [] });
};
