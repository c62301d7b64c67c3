import { expect, test } from "vitest";
import { mayHoldPassword } from "../sources/secrets";
import { loadEngine } from "../testing/engine";
import { readSaved } from "./saved";
import { RunWorkspace } from "./workspace";

const engine = await loadEngine();
const [add, enable, logIn] = ["etcdctl user add root", "etcdctl auth enable", "etcdctl --user root put a 1"];

/** Gives an input, and lets a second pass unless a prompt stops the clock. */
async function give({ player }, input) {
  await player.input(typeof input === "string" ? { op: "type", text: input } : input);
  const until = Math.floor(player.end.value) + 1_000_000;
  while (player.end.value < until && !player.terminal.value.waiting)
    await player.simulation.ask({ op: "advance", until });
}

async function workspaceAfter(...inputs) {
  const workspace = new RunWorkspace(engine, expect.unreachable);
  await give(workspace, "sim elect m1");
  await workspace.player.simulation.fastForward();
  for (const input of inputs) {
    await give(workspace, input);
    expect(JSON.stringify(workspace.save())).not.toContain("s3cret");
  }
  return workspace;
}

async function reopened(workspace) {
  const copy = new RunWorkspace(engine, expect.unreachable);
  await copy.restore(readSaved(JSON.parse(JSON.stringify(workspace.save()))));
  return copy;
}

const shown = ({ player }) => [1, 2].flatMap((number) => player.source.history.terminals.blocksOf(number));
const output = (workspace) =>
  shown(workspace)
    .flatMap(({ type, text }) => (type === "notice" ? [] : text))
    .join("");
const second = (text) => ({ op: "type", text, terminal: 2 });

test.each([
  ["typed", [add, "s3cret", "s3cret", enable, logIn, "s3cret"], "Password: \nOK"],
  ["wrong", [add, "s3cret", "s3cret", enable, logIn, "s3cret2"], "authentication failed"],
  ["like the stand-in", [add, "s3cret", "s3cret", enable, logIn, "password"], "authentication failed"],
  ["pasted", [`  ${add}\r\n  s3cret\r\n  s3cret\r\n  ${enable}\r\n  ${logIn}\r\n  s3cret\r\n`], "Password: \nOK"],
  ["typed ahead", [`sleep 2.5; ${add}`, "s3cret", "s3cret"], "User root created"],
  ["not read yet", [`sleep 100; ${add}\ns3cret`, "s3cret"], "sleep 100"],
  ["thrown away", [`sleep 100; ${add}`, "s3cret", { op: "interrupt" }, "echo on"], "on\n"],
  ["asked for by a variable", ["export ETCDCTL_USER=root", "sleep 1.5; etcdctl get a", "s3cret"], "Password: \n"],
  ["asked for in short", ["sleep 100; etcdctl u a root", "s3cret"], "sleep 100"],
  ["in a second terminal", [second(add), second(`s3cret\ns3cret\n${enable}`), logIn, "s3cret"], "Password: \nOK"],
])("a password that is %s is never stored, and the run replays", async (_, inputs, printed) => {
  const workspace = await workspaceAfter(...inputs);
  const copy = await reopened(workspace);
  expect(output(workspace)).toContain(printed);
  expect(output(copy)).toBe(output(workspace));
  expect(copy.save().digest).toBe(workspace.save().digest);
  expect(copy.save().branches[0].inputs).toEqual(workspace.save().branches[0].inputs);
  expect((await workspace.file()).text).not.toContain("s3cret");
});

test("a password that is shown later is stored as it is, so that it still matches", async () => {
  const workspace = await workspaceAfter(add, "toor", "toor", enable);
  expect(JSON.stringify(workspace.save())).not.toContain("toor");
  await give(workspace, "etcdctl --user root:toor put a 1");
  expect(output(await reopened(workspace))).toMatch(/OK\n$/);
});

test("input that the engine has not taken is stored up to where a prompt could read it", async () => {
  const workspace = await workspaceAfter();
  const texts = ["etcdctl put user/1 a", `${add}\ns3cret`, "s3cret"];
  const given = texts.map((text) => workspace.player.input({ op: "type", text }));
  expect(workspace.save().pending.map(({ text }) => text)).toEqual([texts[0], add]);
  await Promise.all(given);
});

test("a branch in which the prompt never comes neither runs nor stores the password", async () => {
  const workspace = await workspaceAfter(`sleep 0.5; test -e stop || ${add}\ns3cret\ns3cret\necho on`);
  const { player } = workspace;
  await player.seek(player.inputs.value.at(-1).t + 100_000);
  await give(workspace, { op: "act", text: "echo > stop" });
  expect(output(workspace)).toMatch(/echo onon\n$/);
  expect(output(workspace)).not.toMatch(/s3cret|Password/);
  expect(workspace.save().branches).toHaveLength(2);
  expect(JSON.stringify(workspace.save())).not.toContain("s3cret");
  expect((await reopened(workspace)).save().digest).toBe(workspace.save().digest);
});

test("a password that begins a branch is not stored as its fork", async () => {
  const workspace = await workspaceAfter(second("true"), logIn);
  await workspace.player.seek(workspace.player.end.value - 1000);
  await give(workspace, "s3cret");
  expect(workspace.save().branches[1].fork.text).toBe("password");
  await workspace.player.simulation.switchTo(0);
  expect(JSON.stringify(workspace.save())).not.toContain("s3cret");
});

test("a run that is stored between two prompts names the stand-in to repeat", async () => {
  const copy = await reopened(await workspaceAfter(add, "s3cret"));
  expect(shown(copy).findLast(({ type }) => type === "notice").text).toContain('the one to repeat is "password"');
  await give(copy, "s3cret");
  expect(output(await reopened(copy))).toContain("given passwords are different");
});

test.each([
  ["etcdctl user add root", [], true, false],
  ["etcdctl user add root\ns3cret", [], true, true],
  ["echo a\necho b", [], false, false],
  ["s3cret", ["sleep 9; etcdctl --user=root get a"], false, true],
  ["etcdctl get a\n", ["export ETCDCTL_USER=root"], true, false],
])("%j after %j, with idle %s, may hold a password: %s", (text, before, isIdle, want) => {
  const actions = before.map((text) => ({ op: "type", text }));
  expect(mayHoldPassword(text, actions, isIdle)).toBe(want);
});
