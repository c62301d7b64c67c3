import { expect, test } from "vitest";
import { Player } from "../../session/player";
import { loadEngine } from "../../testing/engine";
import { standingOfAgent } from "./agent-words";
import { agentFaults } from "./faults";
import { shapesOf } from "./shape";

const engine = await loadEngine();

async function datacenter(clients) {
  const player = Player.simulating(engine, expect.unreachable);
  const run = async (text) => {
    await player.input({ op: "submit", text });
    await player.simulation.fastForward();
    return player.scene.value;
  };
  await run(`sim cluster consul --clients ${clients}; sim elect s1; sleep 5`);
  return { player, run };
}

test("each fault that an agent's menu offers brings about the standing that the picture then gives", async () => {
  const { player, run } = await datacenter(2);
  const walk = [
    ["Pause", "paused"],
    ["Resume", "running"],
    ["Isolate", "cut off"],
    ["Mend its links", "running"],
    ["Crash", "crashed"],
    ["Start", "running"],
    ["Leave", "left"],
    ["Start", "running"],
    ["Stop cleanly", "left"],
    ["Start", "running"],
    ["Wipe its disk", "crashed"],
  ];
  for (const [label, standing] of walk) {
    const before = player.scene.value.world;
    const { command } = agentFaults(before, before.agents.get("c1")).find((fault) => fault.label === label);
    const { world } = await run(`${command}; sleep 3`);
    const standings = world.agentsOf("dc1").map((agent) => standingOfAgent(world, agent).words);
    expect(standings, command).toEqual([standing, "running"]);
  }
});

test("of a crowd, those that are wanted or in trouble are drawn, and a fault is told in few sentences", async () => {
  const { run } = await datacenter(30);
  const { world, history } = await run("sim pause c20; sim isolate s3; sleep 1");
  expect(shapesOf(world, ["c25"])[0].agents).toEqual({ names: ["c1", "c2", "c3", "c20", "c25"], hasCrowd: true });
  const told = history.moments.filter(({ weight }) => weight !== "detail").map(({ text }) => text);
  expect(told.filter((text) => text.includes("is cut"))).toHaveLength(6);
  expect(told).toContain("The client agent c20 is frozen.");
});
