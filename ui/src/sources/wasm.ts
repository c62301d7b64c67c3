import "../generated/wasm_exec.js";
import { fetchOk, gunzipped } from "./bytes";
import type { Connection } from "./connection";
import { type Core, call, type Reply } from "./core";
import { Died, Undelivered } from "./failures";

declare const Go: new () => { importObject: WebAssembly.Imports; run(instance: WebAssembly.Instance): Promise<void> };
declare const raftarium: Core;

const emptyModule = Uint8Array.of(0, 0x61, 0x73, 0x6d, 1, 0, 0, 0);

/** Starts the engine on this thread, from its URL or its gzipped bytes. */
export async function loadWasm(
  wasm: string | Blob,
  onBytes: (count: number) => void,
): Promise<(request: string) => Reply> {
  await startGo(wasm, onBytes);
  return (request) => call(raftarium, request);
}

/** Runs a Go program until it waits for calls. */
export async function startGo(wasm: string | Blob, onBytes: (count: number) => void): Promise<void> {
  try {
    await WebAssembly.compile(emptyModule);
  } catch {
    throw new Error(
      "WebAssembly is not allowed here; a content security policy needs 'wasm-unsafe-eval' in script-src",
    );
  }
  let count = 0;
  const counter = new TransformStream<Uint8Array, Uint8Array>({
    transform(bytes, sink) {
      count += bytes.length;
      onBytes(count);
      sink.enqueue(bytes);
    },
  });
  const go = new Go();
  try {
    const { body } = await (wasm instanceof Blob ? gunzipped(wasm) : fetchOk(wasm));
    // Some file hosts do not send this type.
    const typed = new Response(body?.pipeThrough(counter), { headers: { "Content-Type": "application/wasm" } });
    void go.run((await WebAssembly.instantiateStreaming(typed, go.importObject)).instance);
  } catch (error) {
    const { message } = error as Error;
    throw new Undelivered(count > 0 ? `its download broke off or is damaged (${message})` : message);
  }
}

/** For a page that may start no worker. */
export async function onThisThread(wasm: string | Blob, onBytes: (count: number) => void): Promise<Connection> {
  const handle = await loadWasm(wasm, onBytes);
  const connection: Connection = {
    close: () => undefined,
    async ask(request, during) {
      try {
        return handle(request);
      } catch (error) {
        connection.dead = true;
        throw new Died((error as Error).message, during);
      }
    },
  };
  return connection;
}
