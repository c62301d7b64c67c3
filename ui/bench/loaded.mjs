// Ten simulated minutes of five members at 100 writes a second: the speed, the memory and seeking.
import { ms, quantile, report, withPage } from "./site.mjs";
import { inWorker } from "./tools.mjs";

const cluster = "sim cluster etcd --members 5 --auto-compaction-retention 10s";
const seeks = 200;

export async function loaded(site) {
  const bare = await inWorker(site, "baseline");
  await withPage(site, async (tab) => {
    const { page, start, enter, printed, metrics } = tab;
    await start(cluster);
    // Auto speed takes a few seconds to reach full speed, so the load starts after a quiet wait.
    const minutes = page.evaluate(timeMinutes);
    const before = await metrics();
    await enter(
      "sleep 200; sim load --rate 100; for i in {0..9}; do echo minute-$i; sleep 60; done; echo minute-$((10))",
    );
    const marks = await minutes;
    const after = await metrics();
    await printed("minute-10");
    await page.getByRole("button", { name: "Pause" }).click();

    const speedOf = (from, to) => (marks[to].simulated - marks[from].simulated) / (marks[to].real - marks[from].real);
    const speed = speedOf(0, 10);
    report("Baseline in a worker, loaded", `${bare.loaded.toFixed(1)} s/s`);
    report("Page, loaded, recording for rewind", `${speed.toFixed(1)} s/s`);
    report("  against the baseline", (speed / bare.loaded).toFixed(2), "at least 0.3");
    report("  CPU time of the main thread", `${(after.ThreadTime - before.ThreadTime).toFixed(1)} s`);
    report("  CPU time of the tab's whole process", `${(after.ProcessTime - before.ProcessTime).toFixed(1)} s`);
    report("Tenth minute against the first", (speedOf(0, 1) / speedOf(9, 10)).toFixed(2), "at most 1.2");

    const times = await page.evaluate(timeSeeks, seeks);
    report(`Slowest of ${seeks} seeks in ten loaded minutes`, ms(Math.max(...times)), "under 50 ms");
    report("  99th percentile", ms(quantile(times, 0.99)));
    report("  median", ms(quantile(times, 0.5)));
    await reportMemory(tab);
  });
}

async function reportMemory({ page, cdp }) {
  await cdp.send("HeapProfiler.collectGarbage");
  const heap = await cdp.send("Runtime.getHeapUsage");
  const parts = {
    "JavaScript heap": heap.usedSize,
    "chunks, other buffers and DOM": heap.backingStorageSize + heap.embedderHeapUsedSize,
    engine: await page.workers()[0].evaluate(() => engineMemory.buffer.byteLength),
  };
  const megabytes = (bytes) => `${(bytes / 1e6).toFixed(0)} MB`;
  report("Memory after them", megabytes(Object.values(parts).reduce((sum, bytes) => sum + bytes)), "under 250 MB");
  for (const [name, bytes] of Object.entries(parts)) report(`  ${name}`, megabytes(bytes));
}

// The functions below run in the page.

/** When, in real and in simulated seconds, the terminal printed each of minute-0 to minute-10. */
function timeMinutes() {
  const log = document.querySelector("[role=log]");
  const marks = [];
  return new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      while (log.textContent.includes(`minute-${marks.length}\n`))
        marks.push({
          real: performance.now() / 1000,
          simulated: Number.parseFloat(document.querySelector(".clock").textContent),
        });
      if (marks.length <= 10) return;
      observer.disconnect();
      resolve(marks);
    }).observe(log, { childList: true, subtree: true, characterData: true });
  });
}

/** From moving the timeline's slider until every view has been redrawn and laid out. */
async function timeSeeks(count) {
  const [slider, clock] = ["input[aria-label=Time]", ".clock"].map((selector) => document.querySelector(selector));
  const times = [];
  for (let turn = 1; turn <= count; turn++) {
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    const moved = new Promise((resolve) => {
      new MutationObserver((_, observer) => resolve(observer.disconnect())).observe(clock, {
        subtree: true,
        childList: true,
        characterData: true,
      });
    });
    const start = performance.now();
    // The golden ratio spreads the seeks evenly, each far from the last.
    slider.value = slider.max * ((turn * 0.618034) % 1);
    slider.dispatchEvent(new Event("input", { bubbles: true }));
    await moved;
    document.body.getBoundingClientRect();
    times.push(performance.now() - start);
  }
  return times;
}
