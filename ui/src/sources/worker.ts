// The Web Worker that holds the engine. It answers each message with one message, in order.
import engineUrl from "../generated/engine.wasm?url";
import "../generated/wasm_exec.js";

declare const Go: new () => { importObject: WebAssembly.Imports; run(instance: WebAssembly.Instance): Promise<void> };
declare function raftarium(request: string): string;

export type WorkerAnswer = { response: string } | { failure: string };

async function start(): Promise<void> {
  const download = await fetch(engineUrl);
  if (!download.ok) throw new Error(`engine.wasm could not be loaded: HTTP ${download.status}`);
  const go = new Go();
  // Not the streaming form: that needs a content type which some file hosts do not send.
  const { instance } = await WebAssembly.instantiate(await download.arrayBuffer(), go.importObject);
  void go.run(instance);
}

const started = start();

self.onmessage = async ({ data }: MessageEvent<string>) => {
  let answer: WorkerAnswer;
  try {
    await started;
    answer = { response: raftarium(data) };
  } catch (error) {
    answer = { failure: String(error) };
  }
  self.postMessage(answer);
};
