// Serves the built site, and opens it in Chromium.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import { chromium } from "@playwright/test";
import { findChromium } from "../e2e/chromium.mjs";

export const repository = fileURLToPath(new URL("../..", import.meta.url));
const binary = process.env.RAFTARIUM ?? `${repository}bin/raftarium`;

export const stories = () => execFileSync(binary, ["list"], { encoding: "utf8" }).match(/^\S+/gm);

export async function withSite(use) {
  const server = spawn(binary, ["serve", "--listen", "127.0.0.1:0"]);
  let browser;
  try {
    const [url] = String(await once(server.stdout, "data")).match(/http\S+/);
    const args = ["--disable-background-networking", "--disable-component-update"];
    browser = await chromium.launch({ executablePath: findChromium(), args });
    await use({ browser, url });
  } finally {
    await browser?.close();
    server.kill();
  }
}

/** Opens the page in a fresh tab, with helpers that work its own controls. */
export async function withPage({ browser, url }, use) {
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  page.setDefaultTimeout(600_000);
  page.on("pageerror", (error) => console.error(`The page threw: ${error.message}`));
  // Nothing else tells the size of the engine's memory, so the worker is made to keep hold of it.
  await page.context().route(/worker-[^/]*\.js$/, async (route) => {
    const response = await route.fetch();
    await route.fulfill({ response, body: `(${keepMemory})();${await response.text()}` });
  });
  const cdp = await page.context().newCDPSession(page);
  await cdp.send("Performance.enable", { timeDomain: "threadTicks" });
  // The benchmarks work the timeline and the tabs, which only the console has.
  await page.goto(`${url}?layout=console`);
  await page.locator(".prompt .sign").waitFor();

  const enter = async (text) => {
    const input = page.getByRole("textbox", { name: "Terminal" });
    await input.fill(text);
    await input.press("Enter");
  };
  let commands = 0;
  /** Waits until the terminal has printed a line. */
  const printed = (line) =>
    page.waitForFunction((text) => document.querySelector("[role=log]").textContent.includes(`${text}\n`), line, {
      polling: 100,
    });
  const run = async (text) => {
    await enter(`${text}; echo done-$((${++commands}))`);
    await printed(`done-${commands}`);
  };
  /** The playground has a cluster already, so another is opened as a file. */
  const start = async (command) => {
    const buffer = Buffer.from(`# Benchmark\n\n\`\`\`console\n$ ${command}\n\`\`\`\n`);
    await page.locator("input[type=file]").setInputFiles({ name: "benchmark.md", mimeType: "text/plain", buffer });
    await page.getByRole("heading", { name: "Benchmark" }).waitFor();
    await page.locator(".member", { hasText: "★" }).waitFor();
    await page.locator(".prompt .sign").waitFor();
  };
  /** CPU seconds of the main thread so far, by kind. */
  const metrics = async () =>
    Object.fromEntries((await cdp.send("Performance.getMetrics")).metrics.map(({ name, value }) => [name, value]));
  try {
    return await use({ page, cdp, start, enter, run, printed, metrics });
  } finally {
    await page.close();
  }
}

function keepMemory() {
  const instantiate = WebAssembly.instantiateStreaming;
  WebAssembly.instantiateStreaming = async (...args) => {
    const made = await instantiate(...args);
    self.engineMemory = made.instance.exports.mem;
    return made;
  };
}

export function report(label, figure, target = "") {
  console.log(`${label.padEnd(56)} ${figure.padEnd(24)} ${target && `target: ${target}`}`.trimEnd());
}

export const quantile = (values, share) => values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1];
export const ms = (value) => `${value.toFixed(1)} ms`;
