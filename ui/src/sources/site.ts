// The engine and the recordings of this build. Their names are hashed, so it never pairs with another's.
import engineUrl from "../generated/engine.wasm?url";
import { fetchOk, gunzipped } from "./bytes";
import { LazyEngine } from "./engine";
import { Library } from "./library";
import workerUrl from "./worker.ts?worker&url";

const firsts = import.meta.glob<string>(["./*.first.gz", "./catalogue.gz"], {
  base: "../generated/recordings",
  query: "?url",
  import: "default",
  eager: true,
});

const absolute = (url: string): string => new URL(url, document.baseURI).href;

export const wasmUrl = (): string => absolute(engineUrl);

export const engine = new LazyEngine({
  wasm: wasmUrl,
  workers: [
    () => new Worker(workerUrl),
    // A worker's own script must be of the page's origin, but what it imports need not be.
    () => {
      const script = `importScripts(${JSON.stringify(absolute(workerUrl))})`;
      return new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })));
    },
  ],
});

async function read(url: string | undefined): Promise<unknown> {
  return (await gunzipped(await (await fetchOk(url ?? "")).blob())).json();
}

export const library = new Library((file) => {
  if (file.endsWith(".rest.gz")) return async () => read((await import("./rests")).rests[`./${file}`]);
  return `./${file}` in firsts ? () => read(firsts[`./${file}`]) : undefined;
});
