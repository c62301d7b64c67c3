// Prints what a first picture costs. It loads the built site in Chromium and gzips whatever was fetched.
import { gzipSync } from "node:zlib";
import { report, stories, withSite } from "./site.mjs";

const sizeOf = async (file) => gzipSync(await (await fetch(file)).arrayBuffer()).length;

async function measure({ browser, url }, path, html) {
  const page = await browser.newPage();
  const sizes = [];
  page.on("response", (response) => {
    if (!response.url().endsWith("/host")) sizes.push(sizeOf(response.url()));
  });
  await page.route("**/host", (route) => route.fulfill({ contentType: "text/html", body: html }));
  await page.goto(url + path);
  await page.locator(".member").first().waitFor();
  await page.waitForLoadState("networkidle");
  const bytes = (await Promise.all(sizes)).reduce((sum, size) => sum + size);
  await page.close();
  return bytes;
}

const kilobytes = (bytes) => `${(bytes / 1000).toFixed(1)} KB gzip`;

await withSite(async (site) => {
  report("First picture of the page", kilobytes(await measure(site, "")), "at most 120 KB");
  const embeds = [];
  for (const name of stories()) {
    const html = `<script src="embed.js"></script><raftarium-player scenario="${name}"></raftarium-player>`;
    embeds.push([name, await measure(site, "host", html)]);
  }
  const [[first, bytes]] = embeds;
  report(`First picture of an embed of ${first}`, kilobytes(bytes));
  for (const [name, bytes] of embeds.sort((a, b) => b[1] - a[1]).slice(0, 3))
    report(`  among the dearest: ${name}`, kilobytes(bytes));
});
