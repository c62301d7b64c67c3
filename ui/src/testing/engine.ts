import { readFileSync } from "node:fs";
import "../generated/wasm_exec.js";

/** Starts the real WebAssembly engine in this process. */
export async function loadEngine() {
  const go = new globalThis.Go();
  const bytes = readFileSync(new URL("../generated/engine.wasm", import.meta.url));
  go.run((await WebAssembly.instantiate(bytes, go.importObject)).instance);
  return async (request) => JSON.parse(globalThis.raftarium(JSON.stringify(request)));
}
