// Lays out the npm package: the template in npm/, and those files of a built site that the player uses.
import { execFileSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const [site, out, version] = process.argv.slice(2);
const assets = readdirSync(join(site, "assets"));
const player = readFileSync(join(site, "embed.js"), "utf8").match(/assets\/(player-[\w-]+\.js)/)?.[1];
if (!player) throw new Error("embed.js names no player");

cpSync("npm", out, { recursive: true });
cpSync(join(site, "LICENSE.txt"), join(out, "LICENSE"));
cpSync(join(site, "NOTICES.txt"), join(out, "NOTICES.txt"));

// The loop also visits what it adds.
const needed = new Set([player]);
for (const name of needed) {
  cpSync(join(site, "assets", name), join(out, "assets", name));
  const code = name.endsWith(".js") ? readFileSync(join(site, "assets", name), "utf8") : "";
  for (const other of assets) if (code.includes(other)) needed.add(other);
}
writeFileSync(join(out, "index.js"), `import "./assets/${player}";\n`);

const declare = ["--ignoreConfig", "--declaration", "--emitDeclarationOnly", "--strict", "--outDir", out];
execFileSync("npx", ["tsc", ...declare, "src/embed/api.ts"], { stdio: "inherit" });

const manifest = JSON.parse(readFileSync("npm/package.json", "utf8"));
writeFileSync(join(out, "package.json"), `${JSON.stringify({ ...manifest, version }, null, 2)}\n`);
