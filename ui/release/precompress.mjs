// Writes a .gz and a .br beside each file of a site's assets. Entry files get none: they keep their
// names, so a packed copy would go stale when `raftarium site` upgrades the folder.
import { readdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { promisify } from "node:util";
import { brotliCompress, constants, gzip } from "node:zlib";

const packers = {
  gz: (content) => promisify(gzip)(content, { level: 9 }),
  br: (content) => promisify(brotliCompress)(content, { params: { [constants.BROTLI_PARAM_LGWIN]: 24 } }),
};

const assets = join(process.argv[2], "assets");
for (const name of await readdir(assets)) {
  if (/\.(gz|br)$/.test(name)) continue;
  const content = await readFile(join(assets, name));
  const sizes = [`${content.length} bytes`];
  for (const [ending, pack] of Object.entries(packers)) {
    const packed = await pack(content);
    if (packed.length < content.length) await writeFile(join(assets, `${name}.${ending}`), packed);
    sizes.push(`${packed.length} as .${ending}`);
  }
  if (name.endsWith(".wasm")) console.log(`${name}: ${sizes.join(", ")}`);
}
