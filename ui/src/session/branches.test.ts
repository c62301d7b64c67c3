import { expect, test } from "vitest";
import { Run } from "../sources/run";
import { World } from "../state/world";
import { loadEngine } from "../testing/engine";
import { picture } from "../testing/picture";
import { Player } from "./player";

const engine = await loadEngine();

async function playerAfter(...commands) {
  const player = Player.simulating(engine, expect.unreachable);
  for (const text of commands) {
    await player.input({ op: "type", text });
    await player.simulation.fastForward();
  }
  return player;
}

const digestOf = async (player) => (await player.simulation.ask({ op: "digest" })).digest;
const keysOf = (player) => [...player.scene.value.world.members.get("m1").keys.keys()];

test("at sampled times the page's state is the engine's own, seeking backwards and forwards", async () => {
  const player = await playerAfter(
    "sim cluster etcd --members 5 --snapshot-count 20 --snapshot-catchup-entries 2; sim link m1 m2 --latency 150ms",
    "for i in {1..40}; do etcdctl put k$((i % 9)) $i; etcdctl del k$((i % 4)); done",
    "sim crash m3; for i in {1..40}; do etcdctl put late $i; done; sleep 20; sim start m3; sleep 20",
    "sim isolate $(sim leader); sleep 10; sim pause m2; sleep 5; sim heal; sim resume m2; sleep 5",
    "etcdctl member remove $(etcdctl member list | grep m5 | cut -d, -f1); etcdctl put last 1; sleep 3",
  );
  const { moments } = player.scene.value.history;
  const even = Array.from({ length: 40 }, (_, i) => Math.floor((player.end.value * (i + 1)) / 41));
  const busy = Array.from({ length: 80 }, (_, i) => Math.floor(moments[Math.floor((moments.length * i) / 80)].t) + 1);

  // A second run is stopped at each time, and the engine is asked for its state there.
  const [witness, samples] = [new Run(engine), []];
  for (const time of [...even, ...busy].sort((a, b) => a - b)) {
    const due = player.inputs.value.filter(({ t }) => t < time).slice(witness.inputs.length);
    await witness.replay(due, time, () => true);
    const own = new World();
    own.apply((await witness.ask({ op: "cut" })).events.at(-1));
    samples.push({ time, own: picture(own, time) });
  }

  expect(new Set(samples.map(({ own }) => JSON.stringify(own))).size).toBeGreaterThan(100);
  const shuffled = samples.map((_, i) => samples[(i * 37) % samples.length]);
  for (const { time, own } of [...samples.toReversed(), ...samples, ...shuffled]) {
    await player.seek(time);
    expect(picture(player.scene.value.world, time), `at ${time}`).toEqual(own);
  }
});

test("acting in the past starts a branch, and the old one is kept whole", async () => {
  const player = await playerAfter("etcdctl put a 1");
  const between = player.end.value;
  await player.input({ op: "type", text: "etcdctl put b 2" });
  await player.simulation.fastForward();
  const first = await digestOf(player);

  await player.seek(between);
  await player.input({ op: "type", text: "etcdctl put c 3" });
  await player.simulation.fastForward();
  expect([player.simulation.branches.current.value, keysOf(player)]).toEqual([1, ["a", "c"]]);
  const second = await digestOf(player);
  expect(second).toBe(await digestOf(await playerAfter("etcdctl put a 1", "etcdctl put c 3")));

  await player.simulation.switchTo(0);
  expect(await digestOf(player)).toBe(first);
  await player.seek(player.end.value);
  expect(keysOf(player)).toEqual(["a", "b"]);
  await player.simulation.switchTo(1);
  expect(await digestOf(player)).toBe(second);
});

test("the cursor can stand between commands of one instant", async () => {
  const player = await playerAfter("sim cluster etcd", "sim crash m1");
  const between = player.end.value;
  await player.input({ op: "type", text: "sim crash m2" });
  expect(Math.floor(player.end.value)).toBe(Math.floor(between));
  await player.seek(between);
  await player.input({ op: "act", text: "sim pause m3" });
  const statuses = [...player.scene.value.world.members.values()].map(({ process }) => process.status);
  expect(statuses).toEqual(["crashed", "running", "paused"]);
});

test("a replay reports its progress, and cancelling it changes nothing", async () => {
  const player = await playerAfter("sim cluster etcd; sleep 100");
  const [end, shares] = [player.end.value, []];
  await player.seek(end - 1000);
  player.simulation.branches.replaying.subscribe((share) => {
    shares.push(share);
    if (share > 0.5) queueMicrotask(() => player.simulation.branches.cancelReplay());
  });
  await player.input({ op: "type", text: "echo never" });
  expect(shares.filter((share) => share > 0).length).toBeGreaterThan(10);
  expect(Math.max(...shares.filter(Boolean))).toBeLessThan(0.6);
  expect([player.simulation.branches.all.value.length, player.cursor.value, player.end.value]).toEqual([
    1,
    end - 1000,
    end,
  ]);
});

test("a rule can be put in front of a message that flies for less than a millisecond", async () => {
  const player = await playerAfter("sim cluster etcd; sim elect m1", "sim timeout m2", "sleep 0.01");
  const asked = player.scene.value.history.moments.findLast(({ text }) => text.includes("whether m3 would vote"));
  await player.seek(asked.t);
  const { t, flight } = player.scene.value.world.messages.findLast(({ from, to }) => from === "m2" && to === "m3");
  expect(flight).toBeLessThan(1000);
  await player.simulation.actBefore(t + flight, "sim hold m2 m3 --type pre-vote");
  expect(player.scene.value.world.gates.get("m2 m3").held).toBe(1);
  expect(player.simulation.branches.current.value).toBe(1);
});

test("any mixture of typing, clicks and waiting replays to the same digest and the same end", async () => {
  const actions = [
    ...["etcdctl put a 1", "etcdctl txn -i", "", "put b 2", "sleep 0.3", "echo 'open", "close'", "cat"].map((text) => ({
      op: "type",
      text,
    })),
    ...["sim crash m1", "sim start m1", "sim isolate m2", "sim heal"].map((text) => ({ op: "act", text })),
    { op: "interrupt" },
    { op: "endInput" },
  ];
  let seed = 1;
  const pick = (items) => {
    seed = (seed * 48271) % 2147483647;
    return items[seed % items.length];
  };
  for (let round = 0; round < 25; round++) {
    const live = new Run(engine);
    await live.give({ op: "submit", text: "sim cluster etcd" });
    for (let turn = 0; turn < 30; turn++) {
      await live.advance(live.end + pick([0, 0, 300, 1000, 21_300, 400_000, 2e6]), pick([true, false]));
      await live.give(pick(actions));
    }
    const again = new Run(engine);
    await again.replay(live.inputs, live.end, () => true);
    const summary = async (run) => [run.inputs, run.end, run.terminal, (await run.ask({ op: "digest" })).digest];
    expect(await summary(again)).toEqual(await summary(live));
    for (const run of [live, again]) run.close();
  }
});
