import { expect, test } from "vitest";
import { Run } from "../sources/run";
import { loadEngine } from "../testing/engine";
import { Player } from "./player";

test("input given while the engine is a stride ahead lands at the end, and replays to the same digest", async () => {
  const engine = await loadEngine();
  let reached = 0;
  const watched = (request) => {
    reached = request.until ?? reached;
    return engine(request);
  };
  const player = new Player(watched, (message) => expect.fail(message));
  await player.input({ op: "submit", text: "sim cluster etcd; sim load --rate 10; sleep 1000" });
  player.speed.value = 1000;
  for (let frame = 0; frame < 3; frame++) await player.frame(16);
  expect(reached).toBeGreaterThan(player.end.value);

  const ahead = reached;
  await player.input({ op: "interrupt" });
  expect([player.branches.value.length, Math.floor(player.inputs.value[1].t)]).toEqual([1, ahead]);
  await player.fastForward();
  const again = new Run(engine);
  await again.replay(player.inputs.value, player.end.value, () => true);
  expect((await again.ask({ op: "digest" })).digest).toBe((await player.ask({ op: "digest" })).digest);
  expect(again.history.entries).toEqual(player.scene.value.history.entries);
}, 60_000);
