import { expect, test } from "vitest";
import { History } from "./history";

test("an index and term that a restored cluster uses again name the entry of their time", () => {
  const history = new History();
  const id = { cluster: "etcd", index: 9, term: 2 };
  history.add({ type: "entry", t: 10, ...id, kind: "put", label: "put old", text: "" });
  history.add({ type: "applied", t: 11, member: "m1", index: 9, term: 2, store: { revision: 2 } });
  history.add({ type: "entry", t: 20, ...id, kind: "put", label: "put new", text: "" });
  expect([5, 15, 25].map((time) => history.entry(id, time)?.label)).toEqual([undefined, "put old", "put new"]);
  expect(history.appliedBy("m1", history.entry(id, 25), 25)).toEqual([]);
});

test("a key's past loses what a restore undid, and marks what a snapshot passed over", () => {
  const history = new History();
  const version = (revision) => ({ key: "a", value: `v${revision}`, revision });
  const load = (t, revision) =>
    history.add({ type: "keys", t, member: "m1", index: 0, store: { revision }, keys: [version(revision)] });
  history.add({ type: "keys", t: 0, member: "m1", index: 0, store: { revision: 1 } });
  for (const t of [2, 3])
    history.add({ type: "applied", t, member: "m1", index: t, term: 1, store: { revision: t }, changes: [version(t)] });
  load(10, 2);
  load(20, 7);
  const pastAt = (time) => history.revisions.pastOf("m1", "a", time);
  expect(pastAt(5).versions).toEqual([version(2), version(3)]);
  expect(pastAt(15).versions).toEqual([version(2)]);
  expect(pastAt(25).versions).toEqual([version(2), version(7)]);
  expect(pastAt(25).unseen.at(-1)).toEqual({ after: 2, upTo: 7 });
});
