// Prints each figure of docs/performance.md beside its target: node ui/bench/main.mjs [NAME…]
import { acting } from "./acting.mjs";
import { crowd } from "./crowd.mjs";
import { picture, size } from "./download.mjs";
import { engine } from "./engine.mjs";
import { inspect } from "./inspect.mjs";
import { loaded } from "./loaded.mjs";
import { logs } from "./logs.mjs";
import { withSite } from "./site.mjs";
import { tables } from "./tables.mjs";
import { up } from "./up.mjs";

const benchmarks = { engine, loaded, acting, crowd, tables, picture, size, up, inspect, logs };
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(benchmarks);
const unknown = names.find((name) => !Object.hasOwn(benchmarks, name));
if (unknown) {
  console.error(`No benchmark is named ${unknown}. There are: ${Object.keys(benchmarks).join(", ")}.`);
  process.exit(2);
}

await withSite(async (site) => {
  console.log(`Chromium ${site.browser.version()}`);
  for (const name of names) await benchmarks[name](site);
});
