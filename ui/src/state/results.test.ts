import { expect, test } from "vitest";
import { Run } from "../sources/run";
import { loadEngine } from "../testing/engine";
import { History } from "./history";
import { resultOn } from "./results";
import { World } from "./world";

const engine = await loadEngine();

const skip =
  "sim cluster etcd --version 3.5.2 --snapshot-count 20 --snapshot-catchup-entries 2; sim elect m1; sleep 1; " +
  "sim trap m3 before-apply --key k; etcdctl put k new; sleep 0.2";
const manyWrites = "for i in {1..40}; do etcdctl put other $i; done";
const away = `${skip.split("sim trap")[0]} sim crash m3; etcdctl put k new; ${manyWrites}`;

async function play(command) {
  const run = new Run(engine);
  await run.give({ op: "submit", text: command });
  while (run.terminal.busy) await run.advance(run.end + 1_000_000);
  return run;
}

function wordFor(history, world, time, label, member) {
  const entry = history.entries.find((candidate) => candidate.label === label);
  const result = resultOn(history, time, entry, world.members.get(member));
  return typeof result === "string" ? result : "applied";
}

test.each([
  ["not yet", skip],
  ["not applied", `${skip}; sim crash m3`],
  ["skipped", `${skip}; sim crash m3; sim start m3; sleep 1`],
  ["skipped", `${skip}; sim crash m3; sim start m3; etcdctl put a 1; sleep 1; sim crash m3; sim start m3; sleep 1`],
  ["by snapshot", `${skip}; sim crash m3; sim start m3; sleep 1; sim crash m3; ${manyWrites}; sim start m3; sleep 2`],
  ["absent", away],
  ["by snapshot", `${away}; sim start m3; sleep 2`],
  ["applied", `${skip.replace("3.5.2", "3.5.3")}; sim crash m3; sim start m3; sleep 1`],
])("a write is “%s” on m3 (%#)", async (word, command) => {
  const run = await play(command);
  const world = await run.worldAt(run.end);
  expect(wordFor(run.history, world, run.end, "put k", "m3")).toBe(word);
  expect(wordFor(run.history, world, run.end, "put k", "m1")).toBe("applied");
  expect(run.history.applications.skipsOn("m3", run.end)).toHaveLength(Number(word === "skipped"));
  run.close();
});

test("a trace that does not say how a store got past an entry leaves that unknown", () => {
  const log = { type: "log", t: 2, member: "m1", first: 1, last: 5, synced: 5, commit: 5, applied: 5 };
  const events = [
    { type: "cluster", t: 0, name: "etcd", product: "etcd", members: ["m1"] },
    { type: "member", t: 0, member: "m1", cluster: "etcd", status: "running" },
    { type: "entry", t: 1, cluster: "etcd", index: 5, term: 2, label: "put k" },
    { type: "keys", t: 2, member: "m1", index: 5, store: { revision: 1 } },
    { ...log, terms: [{ from: 1, term: 2 }] },
  ];
  const history = new History();
  const world = new World();
  for (const event of events) {
    history.add(event);
    world.apply(event);
  }
  expect(wordFor(history, world, 3, "put k", "m1")).toBe("unknown");
});
