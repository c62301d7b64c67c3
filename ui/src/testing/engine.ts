import { existsSync, readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import { call } from "../sources/core";
import { Library } from "../sources/library";
import { LiveEngine } from "../sources/live-engine";
import "../generated/wasm_exec.js";

/** Starts the real WebAssembly engine in this process. */
export async function loadEngine() {
  const go = new globalThis.Go();
  const bytes = readFileSync(new URL("../generated/engine.wasm", import.meta.url));
  go.run((await WebAssembly.instantiate(bytes, go.importObject)).instance);
  const core = globalThis.raftarium;
  const engine = new LiveEngine({ ask: async (request) => call(core, request) });
  return (request) => engine.ask(request);
}

/** The catalogue's recordings, as the build made them. */
export const library = new Library((file) => {
  const url = new URL(`../generated/recordings/${file}`, import.meta.url);
  return existsSync(url) ? async () => JSON.parse(gunzipSync(readFileSync(url)).toString()) : undefined;
});
