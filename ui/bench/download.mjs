// Prints what a first picture costs. It loads the built site in Chromium and gzips whatever was fetched.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";
import { chromium } from "@playwright/test";
import { findChromium } from "../e2e/chromium.mjs";

const binary = fileURLToPath(new URL("../../bin/raftarium", import.meta.url));
const server = spawn(binary, ["serve", "--listen", "127.0.0.1:0"]);
const [url] = String(await once(server.stdout, "data")).match(/http\S+/);
const browser = await chromium.launch({ executablePath: findChromium() });

const sizeOf = async (file) => gzipSync(await (await fetch(file)).arrayBuffer()).length;

async function measure(path, html) {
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

const report = (label, bytes) => console.log(`${label.padEnd(56)} ${(bytes / 1000).toFixed(1)} KB gzip`);

try {
  const embeds = [];
  for (const name of execFileSync(binary, ["list"], { encoding: "utf8" }).match(/^\S+/gm)) {
    const html = `<script src="embed.js"></script><raftarium-player scenario="${name}"></raftarium-player>`;
    embeds.push([name, await measure("host", html)]);
  }
  const [[first, bytes]] = embeds;
  report(`First picture of an embed of ${first}`, bytes);
  for (const [name, bytes] of embeds.sort((a, b) => b[1] - a[1]).slice(0, 3))
    report(`  among the dearest: ${name}`, bytes);
  report("First picture of the page", await measure(""));
} finally {
  await browser.close();
  server.kill();
}
