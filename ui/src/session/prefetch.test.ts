import { expect, test } from "vitest";
import type { Answer } from "../sources/answer";
import { Run } from "../sources/run";
import { loadEngine } from "../testing/engine";
import { Player } from "./player";

test("input given while the engine has prefetched an advance lands at the end, and replays to the same digest", async () => {
  const engine = await loadEngine();
  let reached = 0;
  const watched = (request) => {
    reached = request.until ?? reached;
    return engine(request);
  };
  const player = Player.simulating(watched, (message) => expect.fail(message));
  await player.input({ op: "submit", text: "sim cluster etcd; sim load --rate 10; sleep 1000" });
  player.speed.value = 1000;
  for (let frame = 0; frame < 3; frame++) await player.frame(16);
  expect(reached).toBeGreaterThan(player.end.value);

  const ahead = reached;
  await player.input({ op: "interrupt" });
  expect([player.simulation.branches.all.value.length, Math.floor(player.inputs.value[1].t)]).toEqual([1, ahead]);
  await player.simulation.fastForward();
  const again = new Run(engine);
  await again.replay(player.inputs.value, player.end.value, () => true);
  expect((await again.ask({ op: "digest" })).digest).toBe((await player.simulation.ask({ op: "digest" })).digest);
  expect(again.history.entries).toEqual(player.scene.value.history.entries);
}, 60_000);

test("a step back while the engine is ahead goes back from what was on screen", async () => {
  const player = Player.simulating(await loadEngine(), (message) => expect.fail(message));
  await player.input({ op: "submit", text: "sim cluster etcd; sim load --rate 10; sleep 1000" });
  player.speed.value = 1000;
  for (let frame = 0; frame < 3; frame++) await player.frame(16);
  const seen = player.cursor.value;
  await player.stepBack();
  expect([player.cursor.value < seen, player.end.value > seen]).toEqual([true, true]);
}, 60_000);

test("a run that fills up while the engine is ahead can still be saved", async () => {
  const engine = await loadEngine();
  let latest: Promise<Answer>;
  const player = Player.simulating(
    (request) => (latest = engine(request)),
    (message) => expect.fail(message),
  );
  await player.input({ op: "submit", text: "sim cluster etcd; sleep 1000" });
  player.speed.value = 1000;
  for (let frame = 0; frame < 3; frame++) await player.frame(16);
  expect((await latest).now).toBeGreaterThan(player.end.value);
  (await latest).limit = "it is full";
  expect((await player.simulation.ask({ op: "save" })).scenario).toContain("sleep 1000");
});

test("a run at its limit says so and pauses, and its replay stops there too", async () => {
  const engine = await loadEngine();
  const told = [];
  const player = Player.simulating(engine, (message) => told.push(message));
  const week = 7 * 86_400_000_000;
  const run = new Run(engine);
  await run.advance(week - 1);
  await run.replay([], 2 * week, () => true);
  expect([run.end, run.limit]).toEqual([week, "the run has reached its limit of 7 simulated days"]);

  // Batches would take minutes to get there.
  await player.simulation.ask({ op: "advance", until: week });
  await player.frame(16);
  expect([told, player.playing.value]).toEqual([[expect.stringContaining("limit of 7 simulated days")], false]);
  expect((await player.simulation.ask({ op: "save" })).scenario).toContain("sleep 604800");
}, 60_000);
