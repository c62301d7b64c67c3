import { expect, test } from "vitest";
import { library, loadEngine } from "../testing/engine";
import { picture } from "../testing/picture";
import { Run } from "./run";

const engine = await loadEngine();

test.each(["etcd-18667", "overwritten-entry", "consul-8351-restore"])(
  "%s plays back as the engine runs it",
  async (name) => {
    const recording = await library.recording(name);
    const runs = [new Run(recording), new Run(engine)];
    const both = async (act) => {
      const seen = [];
      for (const run of runs) {
        await act(run);
        const { end, terminal, history } = run;
        const world = picture(await run.worldAt(end), end);
        seen.push({ end, terminal, world, told: history.moments.length, shown: history.terminal.length });
      }
      expect(seen[0]).toEqual(seen[1]);
    };
    for (const [step, { commands = [] }] of recording.data.story.steps.entries()) {
      await both((run) => run.give({ op: "step", step, commands }));
      for (let turn = 1; runs[1].terminal.busy; turn++) {
        await both((run) => run.advance(run.end + (turn % 4) * 170_123, turn < 20));
      }
    }
    expect(runs[0].inputs).toEqual(runs[1].inputs);
    expect(runs[0].playback.isOver).toBe(true);
    expect(recording.data.digest).toBe((await runs[1].ask({ op: "digest" })).digest);
  },
);

test("the playground idles on its recording as it would on the engine", async () => {
  const recording = await library.playground();
  const seen = [];
  for (const run of [new Run(recording), new Run(engine)]) {
    await run.replay([{ t: 0, op: "submit", text: recording.commands[0] }], 30_000_123, () => true);
    seen.push([run.end, run.terminal, run.history.terminal, picture(await run.worldAt(run.end), run.end)]);
  }
  expect(seen[0]).toEqual(seen[1]);
});
