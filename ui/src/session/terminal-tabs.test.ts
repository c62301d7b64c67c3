import { expect, test } from "vitest";
import { RecordingFile } from "../sources/playback";
import { loadEngine } from "../testing/engine";
import { readSaved } from "./saved";
import { RunWorkspace } from "./workspace";

const engine = await loadEngine();

/** Plays for some real seconds, in frames of 50 ms. */
async function play(player, seconds) {
  for (let frame = 0; frame < seconds * 20; frame++) await player.frame(50);
}

async function type(player, number, text, seconds = 4) {
  await player.terminals.press(number, { op: "type", text });
  await play(player, seconds);
}

function textOf(player, number) {
  const { history, time } = player.scene.value;
  const blocks = history.terminals.blocksOf(number).slice(player.terminals.get(number).firstBlock);
  return blocks.flatMap((block) => (block.type === "output" && block.t <= time ? block.text : [])).join("");
}

const digestOf = async (player) => (await player.simulation.ask({ op: "digest" })).digest;
const numbersOf = (player) => player.terminals.all.map(({ number }) => number);

async function watchedPut() {
  const workspace = new RunWorkspace(engine, expect.unreachable);
  await type(workspace.player, 1, "sim cluster etcd");
  await type(workspace.player, 2, "etcdctl watch foo");
  await type(workspace.player, 1, "etcdctl put foo bar");
  return workspace;
}

test("a run with a watch in a second terminal is restored with its digest, and the watch goes on", async () => {
  const workspace = await watchedPut();
  expect([1, 2].map((number) => textOf(workspace.player, number))).toEqual(["OK\n", "PUT\nfoo\nbar\n"]);
  const saved = readSaved(JSON.parse(JSON.stringify(workspace.save())));
  expect(saved.running).toBe(true);

  const restored = new RunWorkspace(engine, expect.unreachable);
  await restored.restore(saved);
  expect(await digestOf(restored.player)).toBe(await digestOf(workspace.player));
  expect(restored.player.terminals.all.map(({ busy }) => busy)).toEqual([false, true]);
  await type(restored.player, 3, "etcdctl del foo");
  expect(textOf(restored.player, 2)).toContain("DELETE");
});

test("acting in the past keeps what the other terminals did before then, and nothing after", async () => {
  const { player } = await watchedPut();
  const [, watch, put] = player.inputs.value;
  await player.seek(watch.t - 1);
  expect(numbersOf(player)).toEqual([1]);
  await player.seek(put.t - 1);
  expect(player.terminals.get(2)).toMatchObject({ busy: true, command: "etcdctl watch foo" });
  await type(player, 3, "etcdctl put foo other");
  expect([1, 2, 3].map((number) => textOf(player, number))).toEqual(["", "PUT\nfoo\nother\n", "OK\n"]);

  await player.simulation.switchTo(0);
  await player.seek(player.end.value);
  expect(textOf(player, 2)).toBe("PUT\nfoo\nbar\n");
  expect(numbersOf(player)).toEqual([1, 2]);
});

test("the clock hurries for a command that will end, in any terminal, and not for a watch", async () => {
  const { player } = await watchedPut();
  const before = player.end.value;
  await play(player, 10);
  expect(player.end.value - before).toBeGreaterThan(1e6);
  expect(player.end.value - before).toBeLessThanOrEqual(10e6);
  await type(player, 3, "sleep 60; echo woke", 6);
  expect(textOf(player, 3)).toBe("woke\n");
});

test("a command that reads the keyboard stops the clock only until another terminal needs it", async () => {
  const { player } = new RunWorkspace(engine, expect.unreachable);
  await type(player, 1, "read line; cat file; echo $line");
  expect(player.terminal.value.waiting).toBe(true);
  await type(player, 2, "echo first >file");
  expect(player.terminal.value).toMatchObject({ waiting: false, reading: true });
  await type(player, 1, "second");
  expect(textOf(player, 1)).toBe("second\nfirst\nsecond\n");
});

test("an unused tab is no input, and closing a used one ends its command", async () => {
  const { player } = await watchedPut();
  const { inputs } = player.source;
  player.terminals.choose(player.terminals.unused);
  expect(numbersOf(player)).toEqual([1, 2, 3]);
  await player.terminals.close(3);
  expect(player.inputs.value).toBe(inputs);

  await player.terminals.close(2);
  await play(player, 1);
  expect(numbersOf(player)).toEqual([1]);
  await type(player, 2, "echo anew");
  expect(textOf(player, 2)).toBe("anew\n");
});

test("a recording's step ends with the first terminal's command, whatever ends in the others", async () => {
  const text = "$ sim at +1 terminal 2 type 'echo two'\n$ sleep 2; echo one\n[terminal 2] two\none\n";
  const data = JSON.parse((await engine({ op: "record", name: "a.t", text })).recording);
  const recording = new RecordingFile(data);
  const { player } = new RunWorkspace(engine, expect.unreachable, { recording });
  await player.simulation.perform(0, recording.commands);
  await player.simulation.fastForward();
  expect(player.source.playback).toBeDefined();
  expect([1, 2].map((number) => textOf(player, number))).toEqual(["one\n", "two\n"]);
});

test.each([0, 1, 9, 2.5])("a stored input for terminal %d is refused", (terminal) => {
  const branches = [{ inputs: [{ t: 0, op: "type", text: "ls", terminal }], end: 0, cursor: 0 }];
  expect(() => readSaved({ format: 1, branch: 0, branches })).toThrow("terminal is not valid");
});
