// Prints the folder of every npm package that has code in the site, by building it again in memory.
import { build } from "vite";

const folders = new Set();
const watch = () => ({
  name: "bundled",
  renderChunk(_code, chunk) {
    for (const id of chunk.moduleIds) {
      const folder = id.match(/^\0?(.*\/node_modules\/(@[^/]+\/)?[^/]+)\//)?.[1];
      if (folder) folders.add(folder);
    }
  },
});

for (const mode of ["offline", "inspection", "player", "page"]) {
  await build({
    mode,
    logLevel: "error",
    plugins: [watch()],
    worker: { plugins: () => [watch()] },
    build: { write: false },
  });
}
if (folders.size === 0) throw new Error("the build used no npm package, so this script no longer sees its modules");
console.log([...folders].sort().join("\n"));
