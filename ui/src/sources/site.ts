// The engine and the recordings of this build. Their names are hashed, so it never pairs with another's.
import engineUrl from "../generated/engine.wasm?url";
import { fetchOk, gunzipped } from "./bytes";
import { LazyEngine } from "./engine";
import { Library } from "./library";
import workerUrl from "./worker.ts?worker&url";

const recordingUrls = import.meta.glob<string>("./*.gz", {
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

async function read(url: string): Promise<unknown> {
  return (await gunzipped(await (await fetchOk(url)).blob())).json();
}

export const library = new Library((file) => {
  const url = recordingUrls[`./${file}`];
  return url === undefined ? undefined : () => read(url);
});
