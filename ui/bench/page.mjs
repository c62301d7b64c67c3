// Measures the built page in Chromium, and prints each figure beside its target: node ui/bench/page.mjs [NAME…]
import { acting } from "./acting.mjs";
import { crowd } from "./crowd.mjs";
import { loaded } from "./loaded.mjs";
import { withSite } from "./site.mjs";
import { tables } from "./tables.mjs";

const benchmarks = { loaded, acting, crowd, tables };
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
