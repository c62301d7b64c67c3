import { expect, test, vi } from "vitest";
import { Unavailable } from "../sources/engine";
import { library, loadEngine } from "../testing/engine";
import { RunWorkspace } from "./workspace";

const engine = await loadEngine();

async function open(name, engine, edit = (_recording) => undefined) {
  const recording = await library.recording(name);
  edit(recording.data);
  const workspace = new RunWorkspace(engine, expect.unreachable, { story: recording.data.story, recording });
  await workspace.reading.goTo(0, { instantly: true });
  return workspace;
}

const dropGoals = (recording) => delete recording.goals;
const judged = (drill) => vi.waitUntil(() => drill.state.value === "judged", { timeout: 20_000 });

test.each([
  ["drill-dead-member", [false, false, true]],
  ["drill-no-space", [false, false, true]],
  ["drill-lost-quorum", [false, false, false]],
])("%s starts judged by its recording, as the engine would judge it", { timeout: 30_000 }, async (name, met) => {
  const unused = vi.fn();
  const recorded = (await open(name, unused)).drill;
  expect(recorded.judgements.value.map(({ met }) => met)).toEqual(met);
  expect(unused).not.toHaveBeenCalled();

  const live = (await open(name, engine, dropGoals)).drill;
  await judged(live);
  expect(live.judgements.value).toEqual(recorded.judgements.value);
});

test("a drill says what it is waiting for, and its reasons follow the repair", { timeout: 30_000 }, async () => {
  const { drill, player } = await open("drill-dead-member", engine);
  await player.input({ op: "submit", text: "etcdctl del app/db" });
  expect(drill.state.value).toBe("command running");
  const states = [];
  drill.state.subscribe((state) => states.push(state));
  await player.simulation.fastForward();
  await judged(drill);
  expect(states).toEqual(["command running", "judging", "judged"]);
  expect(drill.judgements.value[2].printed).toBe("app/db should hold db.internal, but a read gives nothing.");
});

test("a drill that cannot be judged says so, and calls no goal unmet", async () => {
  const { drill } = await open("drill-no-space", () => Promise.reject(new Unavailable("offline")), dropGoals);
  await vi.waitUntil(() => drill.state.value === "engine failed");
  expect(drill.judgements.value).toBeUndefined();
});
