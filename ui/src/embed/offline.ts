// The script of an exported page, which holds its recording and the engine, and fetches nothing.
import { fromBase64, gunzipped } from "../sources/bytes";
import { LazyEngine } from "../sources/engine";
import { Library } from "../sources/library";
import EngineWorker from "../sources/worker.ts?worker&inline";
import { definePlayer } from "./element";
import { fillWindow } from "./fill";

const packed = (id: string): Blob => new Blob([fromBase64(document.getElementById(id)?.textContent ?? "")]);
const files: Record<string, () => Promise<unknown>> = {
  "exported.first.gz": async () => (await gunzipped(packed("recording"))).json(),
  "exported.rest.gz": async () => [],
};

definePlayer({
  engine: new LazyEngine({ workers: [() => new EngineWorker()], wasm: () => packed("engine") }),
  library: new Library((name) => files[name]),
  usualViews: "story topology logs terminal inspector events messages clients timeline",
});
const player = document.createElement("raftarium-player");
player.setAttribute("scenario", "exported");
fillWindow(player);
