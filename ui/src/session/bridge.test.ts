import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { BridgeSource } from "../sources/bridge";
import { LiveTrace } from "../sources/live-trace";
import { clusterStanding } from "../views/shared/standing";
import { Player } from "./player";

class FakeSocket {
  static OPEN = 1;
  static all = [];
  readyState = 1;
  sent = [];
  constructor() {
    FakeSocket.all.push(this);
  }
  send(text) {
    this.sent.push(JSON.parse(text));
  }
  close() {}
  give(batch) {
    const data = JSON.stringify({ now: 1000, busy: false, waiting: false, unfinished: "", queued: "", ...batch });
    this.onmessage({ data });
  }
}

beforeEach(() => {
  FakeSocket.all = [];
  vi.useFakeTimers();
  vi.stubGlobal("WebSocket", FakeSocket);
});
afterEach(() => vi.useRealTimers());

const member = (name, status = "running", t = 0) => ({ t, type: "member", member: name, cluster: "etcd", status });
const opening = (...more) => [
  { t: 0, type: "keyframe", state: [] },
  { t: 0, type: "cluster", name: "etcd", product: "etcd", members: ["m1", "m2"] },
  member("m1"),
  member("m2"),
  { t: 0, type: "role", member: "m1", role: "leader", term: 2, leader: "m1" },
  { t: 0, type: "role", member: "m2", role: "follower", term: 2, leader: "m1" },
  ...more,
];
const put = (t, value) => ({
  t,
  type: "applied",
  member: "m1",
  index: 0,
  term: 0,
  store: { revision: t },
  changes: [{ key: "k", value, revision: t }],
});
const finding = { t: 0, type: "finding", id: 1, check: "agreement", cluster: "etcd", text: "they differ" };

async function connected(...more) {
  const problems = [];
  const bridge = new BridgeSource("ws://bridge", "token");
  const player = Player.watching(bridge, (text) => problems.push(text));
  const [socket] = FakeSocket.all;
  socket.give({ hello: {}, events: opening(...more) });
  await player.follow();
  return { bridge, player, socket, problems };
}
const valueIn = (world) => world.members.get("m1").keys.get("k")?.value;
const told = (player) => player.scene.value.history.moments.map(({ text }) => text);

test("a pause holds the past while more arrives, and input acts on the present", async () => {
  const { player, socket } = await connected(put(500, "old"));
  player.setPlaying(false);
  socket.give({ now: 9_000_000, events: [put(8_000_000, "new")] });
  await player.frame(200);
  expect([valueIn(player.scene.value.world), player.end.value > player.cursor.value]).toEqual(["old", true]);

  await player.input({ op: "type", text: "etcdctl get k" });
  expect([valueIn(player.scene.value.world), player.following.value]).toEqual(["new", true]);
  expect(socket.sent).toEqual([{ op: "type", text: "etcdctl get k" }]);
});

test("what arrives after a paused cursor makes a new scene, and a batch with no events does not", async () => {
  const { player, socket } = await connected(put(500, "old"));
  player.setPlaying(false);
  const paused = player.scene.value;
  socket.give({ now: 2_000_000 });
  await player.frame(200);
  expect(player.scene.value).toBe(paused);

  socket.give({ now: 9_000_000, events: [put(8_000_000, "new")] });
  await player.frame(200);
  expect(player.scene.value).not.toBe(paused);
  expect(valueIn(player.scene.value.world)).toBe("old");
});

test("the prompt comes back in the next frame, and never before the command's output", async () => {
  const { player, socket } = await connected();
  socket.give({ now: 2000, busy: true, events: [{ t: 2000, type: "command", text: "echo hi" }] });
  await player.frame(16);
  socket.give({ now: 3000, events: [{ t: 3000, type: "output", stream: "stdout", text: "hi\n" }] });
  expect(player.terminal.value.busy).toBe(true);
  await player.frame(16);
  expect([player.terminal.value.busy, player.scene.value.time]).toEqual([false, 3000]);
});

test("a dropped socket is tried again ever more slowly, and nothing waits to be sent", async () => {
  const { bridge, player, socket, problems } = await connected();
  const asked = bridge.request({ op: "diagnose" });
  socket.onclose({ code: 1006 });
  expect([bridge.socket.contact.value, (await asked).error]).toEqual(["lost", expect.stringContaining("dropped")]);
  await player.input({ op: "type", text: "etcdctl del k" });
  expect(problems).toEqual([expect.stringContaining("not sent")]);

  const waits = Array.from({ length: 7 }, () => {
    const before = Date.now();
    vi.advanceTimersToNextTimer();
    FakeSocket.all.at(-1).onclose({ code: 1006 });
    return Date.now() - before;
  });
  expect(waits).toEqual([250, 500, 1000, 2000, 4000, 5000, 5000]);
  expect(FakeSocket.all.slice(1).flatMap(({ sent }) => sent)).toEqual([]);
});

test("silence counts as a drop, and a refused token ends the tries", async () => {
  const { bridge } = await connected();
  vi.advanceTimersByTime(9000);
  expect([bridge.socket.contact.value, FakeSocket.all.length]).toEqual(["lost", 2]);
  FakeSocket.all[1].onclose({ code: 4401 });
  vi.advanceTimersByTime(60_000);
  expect([bridge.socket.contact.value, FakeSocket.all.length]).toEqual(["refused", 2]);
});

test("a bridge that closes without a hello has refused, even if the code is lost", () => {
  const bridge = new BridgeSource("ws://bridge", "stale");
  FakeSocket.all[0].onclose({ code: 1006 });
  expect(bridge.socket.contact.value).toBe("absent");
  vi.advanceTimersToNextTimer();
  FakeSocket.all[1].onopen();
  FakeSocket.all[1].onclose({ code: 1006 });
  expect(bridge.socket.contact.value).toBe("refused");
});

test("a new connection tells only what has changed, and keeps the past", async () => {
  const { player, socket } = await connected(put(500, "old"), finding);
  const [before, then] = [told(player), player.cursor.value];
  socket.onclose({ code: 1006 });
  vi.advanceTimersToNextTimer();
  FakeSocket.all[1].give({ hello: {}, events: opening() });
  await player.frame(200);
  expect(told(player).slice(before.length)).toEqual([expect.stringContaining("lost the bridge")]);
  const { history, time } = player.scene.value;
  expect([history.findingsAt(time).length, history.findingsAt(then).length]).toEqual([0, 1]);
  await player.seek(then);
  expect(valueIn(player.scene.value.world)).toBe("old");
});

test("a leader that falls silent is not said to have crashed, or to lead", async () => {
  const { player, socket } = await connected();
  socket.give({ now: 3000, events: [member("m1", "unreachable", 2000)] });
  await player.frame(200);
  const { world } = player.scene.value;
  expect(told(player).at(-1)).toBe("m1 does not answer the bridge. It may be down, or cut off.");
  expect(player.scene.value.outline.reigns.get("etcd").map(({ leader }) => leader)).toEqual(["m1", undefined]);
  expect(clusterStanding(world, "etcd", [...world.members.values()]).wordings[0]).toBe(
    "✕ no leader seen · 1 of 2 answer",
  );
});

test("a verdict from before the page opened keeps its time, and a dead leader's role is no news", async () => {
  vi.setSystemTime(new Date(2026, 0, 2, 18, 49));
  const verdict = {
    t: 0,
    type: "diagnosis",
    check: "agreement",
    cluster: "etcd",
    verdict: "holds",
    text: "they agree",
  };
  const oldRole = { t: 0, type: "role", member: "m1", role: "leader", term: 3, leader: "m1" };
  const { player } = await connected(member("m1", "unreachable"), oldRole, {
    ...verdict,
    at: new Date(2026, 0, 1, 9, 5).getTime(),
  });
  expect(told(player).slice(-2)).toEqual([
    "m1 does not answer the bridge. It may be down, or cut off.",
    "The agreement check of etcd, at 09:05:00 on 1 Jan: they agree.",
  ]);
});

test("a withdrawn verdict and a cluster with no members are gone", async () => {
  const verdict = {
    t: 0,
    type: "diagnosis",
    check: "replica",
    cluster: "etcd",
    verdict: "undecided",
    text: "?",
    at: 0,
  };
  const gone = { t: 0, type: "cluster", name: "etcd", product: "etcd", members: [] };
  const { player } = await connected(verdict, { ...verdict, withdrawn: true }, gone);
  const { world } = player.scene.value;
  expect([world.diagnoses.size, world.clusters]).toEqual([0, []]);
});

test("a long watch forgets its oldest part, but not the state or the terminal", () => {
  const trace = new LiveTrace(2000, 6);
  const early = [
    finding,
    { t: 0, type: "health", member: "m2", state: "unhealthy" },
    { t: 0, type: "command", text: "ls" },
  ];
  trace.append(opening(...early), 0, 0);
  for (let second = 1; second <= 5000; second++) trace.append([put(second * 1e6, `v${second}`)], 0, second * 1e6);

  const { history, start, end } = trace;
  expect(start).toBeGreaterThan(4900e6);
  expect(history.moments.length).toBeLessThan(100);
  expect(history.revisions.pastOf("m1", "k", end).versions.length).toBeLessThan(100);
  expect([valueIn(trace.worldAt(start)), valueIn(trace.worldAt(end))]).toEqual([`v${start / 1e6}`, "v5000"]);
  expect([trace.worldAt(end).health.get("m2").state, history.findingsAt(end).length]).toEqual(["unhealthy", 1]);
  expect(history.terminal.map(({ text }) => text)).toEqual(["ls"]);
  expect(history.outline.reigns.get("etcd")).toEqual([{ t: start, leader: "m1", term: 2 }]);
});
