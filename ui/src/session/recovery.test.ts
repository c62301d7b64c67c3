import { expect, test } from "vitest";
import { Died } from "../sources/failures";
import { library, loadEngine } from "../testing/engine";
import { Player } from "./player";

const engine = await loadEngine();

// The first typed command hands the run over from its recording to the engine.
test.each([1, 2, 3, 4, 5, 6, 7, 8])("a command runs once if the engine dies at request %i", async (fatal) => {
  let [requests, told] = [0, ""];
  const mortal = (request) => (++requests === fatal + 1 ? Promise.reject(new Died("killed")) : engine(request));
  const recording = await library.playground();
  const player = Player.simulating(mortal, (message) => (told = message), recording);
  await player.input({ op: "submit", text: recording.commands[0] });
  await player.simulation.fastForward();
  await player.input({ op: "type", text: "sleep 1; echo once" });
  await player.simulation.fastForward();

  const printed = player.scene.value.history.terminal.filter(({ type }) => type === "output");
  expect([printed.map(({ text }) => text), told]).toEqual([["once\n"], expect.stringContaining("has been restored")]);
});

test("a question is asked again if the engine dies just after taking over from a recording", async () => {
  let asked = 0;
  const mortal = (request) => {
    if (request.op === "digest" && ++asked === 1) return Promise.reject(new Died("killed"));
    return engine(request);
  };
  const recording = await library.playground();
  const player = Player.simulating(mortal, () => undefined, recording);
  await player.input({ op: "submit", text: recording.commands[0] });
  await player.simulation.fastForward();
  expect((await player.simulation.ask({ op: "digest" }))?.digest).toHaveLength(64);
});
