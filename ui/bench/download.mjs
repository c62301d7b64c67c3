// What a reader downloads: the engine, and all that a first picture fetches.
import { readFileSync } from "node:fs";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";
import { report, repository, stories } from "./site.mjs";

const kilobytes = (bytes) => `${(bytes / 1000).toFixed(1)} KB gzip`;
const megabytes = (bytes) => `${(bytes / 1e6).toFixed(3)} MB`;

/** As `make dist` packs it. */
export function size() {
  const engine = readFileSync(`${repository}ui/src/generated/engine.wasm`);
  const brotli = brotliCompressSync(engine, { params: { [constants.BROTLI_PARAM_LGWIN]: 24 } });
  report("Engine's download, brotli", megabytes(brotli.length), "at most 4.0 MB");
  report("  gzip", megabytes(gzipSync(engine, { level: 9 }).length));
  report("  unpacked", megabytes(engine.length));
  const reader = readFileSync(`${repository}ui/src/generated/logs.wasm`);
  report("Download of the reader of logs, brotli", megabytes(brotliCompressSync(reader).length));
}

export async function picture(site) {
  report("First picture of the page", kilobytes(await fetchedFor(site, "")), "at most 140 KB");
  const embeds = [];
  for (const name of stories()) {
    const html = `<script src="embed.js"></script><raftarium-player scenario="${name}"></raftarium-player>`;
    embeds.push([name, await fetchedFor(site, "host", html)]);
  }
  embeds.sort((a, b) => b[1] - a[1]);
  const median = embeds[embeds.length >> 1][1];
  report(`First picture of an embed, median of ${embeds.length}`, kilobytes(median), "at most 98 KB");
  report(`  the dearest, ${embeds[0][0]}`, kilobytes(embeds[0][1]));
}

async function fetchedFor({ browser, url }, path, html) {
  const page = await browser.newPage();
  const sizeOf = async (file) => gzipSync(await (await fetch(file)).arrayBuffer()).length;
  const sizes = [];
  page.on("response", (response) => {
    if (!response.url().endsWith("/host")) sizes.push(sizeOf(response.url()));
  });
  await page.route("**/host", (route) => route.fulfill({ contentType: "text/html", body: html }));
  await page.goto(url + path);
  await page.locator(".member").first().waitFor();
  await page.waitForLoadState("networkidle");
  const bytes = (await Promise.all(sizes)).reduce((sum, each) => sum + each);
  await page.close();
  return bytes;
}
