import { expect, test } from "vitest";
import { loadEngine } from "../testing/engine";
import { Player } from "./player";

const engine = await loadEngine();

async function playerAfter(text) {
  const player = Player.simulating(engine, expect.unreachable);
  await player.input({ op: "submit", text });
  await player.simulation.fastForward();
  return player;
}

/** Plays a command at 60 frames a second, and returns how many frames it took. */
async function framesFor(player, text) {
  await player.input({ op: "type", text });
  let frames = 0;
  for (; player.terminal.value.busy; frames++) await player.frame(1000 / 60);
  return frames;
}

test("automatic speed lingers on one write, and hurries through many or a long wait", async () => {
  const player = await playerAfter("sim cluster etcd");
  const one = await framesFor(player, "etcdctl put a 1");
  expect(one).toBeGreaterThan(30);
  expect(await framesFor(player, "for i in {1..50}; do etcdctl put a $i; done")).toBeLessThan(one * 5);
  expect(await framesFor(player, "sleep 120")).toBeLessThan(one * 5);
});

test("a fixed speed is simulated time per real time", async () => {
  const player = await playerAfter("sim cluster etcd");
  const start = player.cursor.value;
  player.speed.value = 0.1;
  for (let frame = 0; frame < 10; frame++) await player.frame(20);
  expect(player.cursor.value - start).toBe(20_000);
});

test("stepping tells an election in sentences, with the reason for a refusal", async () => {
  const player = await playerAfter(
    "sim elect m1; sim crash m3; etcdctl put a 1; sim crash m1; sim pause m2; sleep 1; sim resume m2; sleep 0.9; sim start m3",
  );
  await player.input({ op: "submit", text: "sleep 0.15; sim timeout m3" });
  for (let step = 0; step < 40; step++) await player.stepForward();
  const told = player.scene.value.history.moments.map(({ text }) => text).join("\n");
  expect(told).toContain("m1 is killed. Only its disk survives.");
  expect(told).toMatch(/m2 refuses m3: its log is shorter|no effect on m2: m2 heard from leader m1 too recently/);
  expect(told).toMatch(/m3 votes for m2\.\n(.*\n)*m2 has a majority of the votes, and leads term \d/);
  expect(told).not.toContain("undefined");
});
