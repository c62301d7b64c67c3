// Playing 27 members in 3 datacenters, through writes, a partition and an election.
import { ms, quantile, report, withPage } from "./site.mjs";

const members = ["east", "west", "north"].flatMap((site) =>
  Array.from({ length: 9 }, (_, n) => `${site[0]}${n + 1}@${site}`),
);
const trouble = "sleep 3; sim partition east west,north; sleep 4; sim heal; sleep 3";
const categories = ["toplevel", "devtools.timeline", "disabled-by-default-devtools.timeline"];
const scripts = ["FunctionCall", "RunMicrotasks", "EvaluateScript"];

export async function crowd(site) {
  await withPage(site, async ({ page, start, run }) => {
    await start(`sim cluster etcd --members ${members}`);
    await site.browser.startTracing(page, { categories });
    await run("etcdctl put a 1");
    await page.getByLabel("Speed").selectOption("Real time");
    await run(`sim load --rate 10; ${trouble}`);
    await page.getByLabel("Speed").selectOption("Auto speed");
    await run(trouble);
    const { tasks, frames } = digest(JSON.parse(await site.browser.stopTracing()).traceEvents);
    report("27 members: longest main-thread task", ms(Math.max(...tasks)), "at most 50 ms");
    report(`  script in a frame, 95th percentile of ${frames.length}`, ms(quantile(frames, 0.95)), "under 17 ms");
  });
}

/** The CPU time of each task on the main thread, and of the script from each animation frame to the next. */
function digest(events) {
  const { pid, tid } = events.find(({ name }) => name === "FireAnimationFrame");
  const own = events.filter((event) => event.pid === pid && event.tid === tid && event.tdur !== undefined);
  const frames = [];
  let [countedUntil, taskStart, frameStart] = [0, 0, -1];
  for (const { name, ts, dur, tdur } of own.sort((a, b) => a.ts - b.ts || b.dur - a.dur)) {
    if (name.endsWith("RunTask")) taskStart = ts;
    // One frame is one task, however many callbacks it has.
    if (name === "FireAnimationFrame" && frameStart !== taskStart) {
      frames.push(0);
      frameStart = taskStart;
    }
    if (!scripts.includes(name) || ts < countedUntil || frames.length === 0) continue;
    frames[frames.length - 1] += tdur / 1000;
    countedUntil = ts + dur;
  }
  return { tasks: own.filter(({ name }) => name.endsWith("RunTask")).map(({ tdur }) => tdur / 1000), frames };
}
