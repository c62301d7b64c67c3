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

test("a new member is said not to have started only if it does not start at once", () => {
  const history = new History();
  history.add({ type: "cluster", t: 10, name: "etcd", product: "etcd", members: ["a", "b"] });
  const report = (t, member, status) => history.add({ type: "member", t, member, cluster: "etcd", status });
  report(10, "a", "stopped");
  report(10, "b", "stopped");
  report(10, "a", "running");
  report(20, "b", "running");
  const told = history.moments.filter(({ event }) => event.type === "member").map(({ text }) => text);
  expect(told).toEqual(["b is expected, but has not started.", "a starts.", "b starts."]);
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

/** A history of three running members, of which m1 leads term 4 with entry 2 from term 2 and entry 3 from its own. */
function led() {
  const history = new History();
  const members = ["m1", "m2", "m3"];
  const terms = [1, 2, 4].map((term, position) => ({ from: position + 1, term }));
  history.add({ type: "cluster", t: 0, name: "etcd", product: "etcd", members });
  for (const member of members) history.add({ type: "member", t: 0, member, cluster: "etcd", status: "running" });
  history.add({ type: "role", t: 0, member: "m1", role: "leader", term: 4 });
  history.add({ type: "peers", t: 0, member: "m1", voters: members });
  history.add({ type: "log", t: 0, member: "m1", first: 1, last: 3, synced: 3, commit: 1, applied: 1, terms });
  history.moments.length = 0;
  return { history, told: () => history.moments.map(({ text }) => text) };
}

test("an older term's entry on a majority is told as not committed only where the trace says so", () => {
  const { history, told } = led();
  for (const follower of ["m2", "m2", "m3"])
    history.add({ type: "progress", t: 1, member: "m1", follower, match: 2, next: 3 });
  expect(told()).toEqual([]);
  history.add({ type: "uncommitted", t: 1, member: "m1", index: 2, term: 2, holders: ["m1", "m2"] });
  expect(told()).toEqual([
    expect.stringMatching(/^Entry 2 is on a majority \(m1 and m2\), but m1 does not commit it: it is from term 2\./),
  ]);
});

test("catches belong to their own message, even among several sent in one instant", () => {
  const { history, told } = led();
  const link = { from: "m1", to: "m2", kind: "append" };
  const [first, second] = [2, 3].map((index) => ({
    type: "message",
    t: 100.25,
    ...link,
    index,
    count: 1,
    flight: 298 + index,
  }));
  const caught = (t, action) => ({ type: "catch", t, ...link, sent: 100, action });
  for (const event of [first, second, caught(401, "hold"), caught(2_000_100, "release")]) history.add(event);
  expect(history.traffic.catchOf(first)).toEqual([]);
  expect(history.traffic.catchOf({ ...second, t: 100 })).toEqual([caught(401, "hold"), caught(2_000_100, "release")]);
  expect(told().slice(2)).toEqual([
    "m1’s message with entry 3 is held on its way to m2.",
    "m1’s message with entry 3 is released, and reaches m2 2 s after it was sent.",
  ]);
});

test("held heartbeats are folded, and each can still be looked up", () => {
  const { history, told } = led();
  const link = { from: "m1", to: "m2", kind: "heartbeat" };
  const beats = Array.from({ length: 50 }, (_, turn) => ({
    type: "message",
    t: 1e5 * (turn + 1),
    ...link,
    flight: 300,
  }));
  for (const beat of beats) {
    history.add(beat);
    history.add({ type: "catch", t: beat.t + 300, ...link, sent: beat.t, action: "hold" });
  }
  for (const beat of beats) history.add({ type: "catch", t: 6e6, ...link, sent: beat.t, action: "release" });
  expect(history.traffic.heartbeatsOf("etcd").size).toBe(3);
  expect(history.traffic.heartbeatsOf("etcd").between(0, 1e6)).toEqual({ sent: 10, stopped: 10 });
  expect(history.traffic.catchOf(beats[6]).map(({ t, action }) => [t, action])).toEqual([
    [700_300, "hold"],
    [6e6, "release"],
  ]);
  expect(told()).toHaveLength(2);
});

test("a long run forgets old details, and keeps its faults and elections", () => {
  const { history, told } = led();
  history.add({ type: "link", t: 1, from: "m1", to: "m2", cut: true });
  history.add({ type: "role", t: 1, member: "m1", role: "follower", term: 4, deposed: "no-quorum" });
  for (let id = 2; id < 28_000; id++)
    history.add({
      type: "request",
      t: id,
      id,
      client: "c",
      member: "m1",
      label: `get ${id}`,
      kind: "read",
      background: id % 2 === 0,
    });
  expect(history.moments.length).toBeLessThanOrEqual(20_000);
  expect(history.thinnedUpTo).toBe(history.moments.find(({ event }) => event.background).t - 2);
  expect(told().slice(0, 3)).toEqual([
    "The link from m1 to m2 is cut.",
    "m1 steps down: it cannot hear a majority.",
    "c sends “get 3” to m1.",
  ]);
  expect(told().at(-2)).toBe("c sends “get 27998” to m1.");
});
