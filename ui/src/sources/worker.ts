// The Web Worker that holds the engine. Its first message says where that is. It answers each once, in order.
import { loadWasm } from "./wasm";

export type WorkerAnswer = { response: string } | { failure: string };

let handle: ((request: string) => Promise<string>) | undefined;

self.onmessage = async ({ data }: MessageEvent<string | { wasm: string | Blob }>) => {
  let answer: WorkerAnswer;
  try {
    if (typeof data !== "string") handle = await loadWasm(data.wasm, (bytes) => self.postMessage(bytes));
    answer = { response: typeof data === "string" && handle ? await handle(data) : "" };
  } catch (error) {
    answer = { failure: error instanceof Error ? error.message : String(error) };
  }
  self.postMessage(answer);
};
