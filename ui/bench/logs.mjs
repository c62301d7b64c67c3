// The page reads 100 MB of logs, and a tenth of that.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { writeLongLogs } from "../e2e/long-logs.mjs";
import { ms, report } from "./site.mjs";

async function measure({ browser, url }, megabytes) {
  const folder = mkdtempSync(join(tmpdir(), "logsbench-"));
  const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
  try {
    const paths = writeLongLogs(folder, megabytes * 1e6);
    page.setDefaultTimeout(600_000);
    page.on("pageerror", (error) => console.error(`The page threw: ${error.message}`));
    await page.goto(`${url}#inspect`);
    await page.locator(".drop-zone").waitFor();
    await browser.startTracing(page, { categories: ["toplevel", "disabled-by-default-devtools.timeline"] });
    const began = performance.now();
    await page.locator("[data-logs]").setInputFiles(paths);
    await page.locator(".event-row").first().waitFor();
    const seconds = (performance.now() - began) / 1000;
    // The slowest moves are to the end, and then back.
    for (const notch of ["2000", "1900", "1000"]) await page.getByRole("slider").fill(notch);
    const tasks = tasksOfMainThread(JSON.parse(await browser.stopTracing()).traceEvents);
    const longest = (field) => ms(tasks.reduce((most, task) => Math.max(most, task[field] ?? 0), 0) / 1000);
    report(`Logs in the page: ${megabytes} MB`, `${seconds.toFixed(1)} s`);
    report("  longest task of the main thread, seeks included", longest("dur"), "under 200 ms");
    report("  in CPU time", longest("tdur"));
    return seconds;
  } finally {
    await page.close();
    rmSync(folder, { recursive: true });
  }
}

function tasksOfMainThread(events) {
  const threadOf = ({ pid, tid }) => `${pid} ${tid}`;
  const main = new Set(events.filter(({ args }) => args?.name === "CrRendererMain").map(threadOf));
  const tasks = events.filter((event) => event.name.endsWith("RunTask") && main.has(threadOf(event)));
  if (tasks.length === 0) throw new Error("Chromium's trace has no task of the main thread");
  return tasks;
}

export async function logs(site) {
  const small = await measure(site, 10);
  const large = await measure(site, 100);
  report("  time at ten times the size", `${(large / small).toFixed(1)} times`, "at most 10");
}
