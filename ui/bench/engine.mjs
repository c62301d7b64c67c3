// The engine without the page, against the Raft library alone.
import { quantile, report } from "./site.mjs";
import { inWorker, natively } from "./tools.mjs";

const rounds = 3;

export async function engine(site) {
  await compare("natively", "at least 0.5", (tool) => natively(tool));
  await compare("natively, with a trace", "", (tool) => natively(tool, ...(tool === "speed" ? ["-trace"] : [])));
  await compare("in a worker", "at least 0.5", (tool) => inWorker(site, tool));
}

/** The two take turns, since a machine's speed drifts. */
async function compare(where, target, run) {
  const results = [];
  for (let round = 0; round < rounds; round++) {
    const [{ loaded }, { minutes }] = [await run("baseline"), await run("speed")];
    const speed = (60 * minutes.length) / minutes.reduce((sum, seconds) => sum + seconds);
    results.push({ loaded, speed, ratio: speed / loaded, growth: minutes.at(-1) / minutes[0] });
  }
  const median = (name) =>
    quantile(
      results.map((result) => result[name]),
      0.5,
    );
  report(`Engine ${where}`, `${median("speed").toFixed(1)} s/s`);
  report("  baseline", `${median("loaded").toFixed(1)} s/s`);
  report("  against the baseline", median("ratio").toFixed(2), target);
  report("  tenth minute against the first", median("growth").toFixed(2), "at most 1.2");
}
