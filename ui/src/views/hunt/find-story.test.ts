import { expect, test } from "vitest";
import { App } from "../../session/app";
import { library, loadEngine } from "../../testing/engine";
import { firstViolation } from "../timeline/violation";
import { storyOf } from "./find-story";

const engine = await loadEngine();

test("a find plays as found, and is explained in the step that breaks the check", { timeout: 60_000 }, async () => {
  const { switches } = await engine({ op: "switches" });
  const bug = switches.find(({ name }) => name === "etcd-18667");
  let find: Awaited<ReturnType<typeof engine>>["find"];
  let seed = 0;
  while (!find) find = (await engine({ op: "hunt", seed: ++seed, bugs: [bug.name] })).find;
  const { source, breakingStep } = storyOf(find, seed, bug);

  const app = new App(engine, library);
  await app.openFind("find.md", source);
  const { reading, player } = app.workspace;
  expect(reading.steps.flatMap(({ commands }) => commands)).toHaveLength(find.commands);
  expect((await player.simulation.ask({ op: "compare", name: "find.md", text: source })).mismatches).toBeUndefined();
  const { start, end } = reading.span(breakingStep);
  expect(firstViolation(player)).toBeGreaterThan(start);
  expect(firstViolation(player)).toBeLessThanOrEqual(end);
  expect(reading.steps[breakingStep].prose).toContain(find.text);
  expect(reading.steps[breakingStep].prose).toContain(bug.summary);
});
