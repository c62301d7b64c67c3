import { readFileSync } from "node:fs";
import { deflateSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { library, loadEngine } from "../testing/engine";
import { App } from "./app";
import { toLink } from "./link";
import { stepsOf } from "./steps";

const engine = await loadEngine();

async function appAt(fragment) {
  const app = new App(engine, library);
  await app.start();
  await app.open(fragment);
  return app;
}

const textOf = ({ player }) => {
  const { history, time } = player.scene.value;
  return history.terminal.flatMap(({ t, text }) => (t <= time ? text : [])).join("\n");
};

test("a story that was interrupted resumes as written, or goes on with the change", async () => {
  const untouched = (await appAt("etcd-18667")).workspace.reading;
  await untouched.goTo(untouched.last, { instantly: true });
  await vi.waitUntil(() => untouched.digest.value);

  const { workspace } = await appAt("etcd-18667");
  const { reading, player } = workspace;
  await reading.goTo(1);
  await player.frame(16);
  await player.input({ op: "act", text: "sim bug off etcd-18667" });
  await reading.goTo(4, { keepChanges: true, instantly: true });
  expect([player.simulation.branches.current.value, player.scene.value.history.findingsAt(player.end.value)]).toEqual([
    1,
    [],
  ]);

  await reading.goTo(reading.last, { instantly: true });
  expect(textOf(workspace)).not.toContain("bug off");
  await vi.waitUntil(() => reading.digest.value);
  expect(reading.digest.value).toBe(untouched.digest.value);
});

const remoteList = "etcdctl --endpoints=https://10.0.0.1:2379 --cacert ca.crt member list";

async function typeInto({ player }, text) {
  await player.input({ op: "type", text });
  await player.simulation.fastForward();
}

test("the playground's cluster makes way for a first command, and a link replays that exactly", async () => {
  const app = await appAt("");
  const { workspace } = app;
  await typeInto(workspace, "cd /tmp; echo kept >note");
  await typeInto(workspace, `${remoteList}; cat note`);
  expect(textOf(workspace)).toMatch(/started, m3, https:\/\/10.0.0.3:2380.*kept/s);
  expect(app.notice.value.text).toContain("has made way");
  expect(workspace.player.scene.value.world.members.get("m1").process.version).toBe("3.6.17");

  const shared = await workspace.share();
  const other = await appAt("");
  await other.restore(shared);
  expect([other.workspace.player.simulation.digest, other.notice.value]).toEqual([shared.digest, undefined]);
});

test("a stored run in which the playground's cluster was in the way stays as it was", async () => {
  const inputs = [
    { op: "submit", text: "sim cluster etcd --version 3.6.17", t: 0 },
    { op: "type", text: remoteList, t: 1_000_000 },
  ];
  const app = await appAt("");
  await app.restore({ format: 1, branches: [{ inputs, end: 9e6, cursor: 9e6 }], branch: 0, step: 0, answers: {} });
  await typeInto(app.workspace, "echo later");
  expect(textOf(app.workspace)).toMatch(/open ca.crt: no such file.*later/s);
  expect(app.workspace.player.inputs.value.slice(0, 2)).toEqual(inputs);
});

test("a question holds its step back, and the timeline moves the story", async () => {
  const { workspace } = await appAt("election");
  const { reading, player } = workspace;
  const asked = reading.steps.findIndex(({ question }) => question);
  await reading.goTo(asked);
  const before = player.end.value;
  player.playing.value = true;
  for (let frame = 0; frame < 5; frame++) await player.frame(16);
  expect([reading.asking.value, player.end.value]).toEqual([true, before]);

  await reading.answer(0);
  await player.simulation.fastForward();
  expect(player.end.value).toBeGreaterThan(before);
  await player.seek(reading.span(2).start + 1);
  expect(reading.current.value).toBe(2);
});

test.each(["etcdctl watch a", "etcdctl txn -i"])("a story goes on past the reader's own `%s`", async (text) => {
  const { workspace } = await appAt("election");
  await workspace.player.input({ op: "type", text });
  await workspace.reading.goTo(2, { keepChanges: true, instantly: true });
  expect(textOf(workspace)).toMatch(/\^C[\s\S]*has no leader/);
});

test("a story that can never get on gives way to Resume", async () => {
  const { reading, player } = (await appAt("etcd-18667")).workspace;
  await player.input({ op: "type", text: "sim crash m1" });
  void reading.goTo(4, { keepChanges: true });
  // Here the engine answers at once, so no timer fires while it races on.
  await new Promise((done) => player.end.subscribe((end) => end > 200e6 && done()));
  await reading.goTo(4, { instantly: true });
  expect([player.simulation.branches.current.value, reading.current.value, player.busyAtEnd]).toEqual([0, 4, false]);
});

test("stepping by event crosses from one step of a story into the next", async () => {
  const { reading, player } = (await appAt("etcd-18667")).workspace;
  for (let press = 0; press < 3; press++) await player.stepForward();
  expect([reading.current.value, player.playing.value, player.simulation.branches.current.value]).toEqual([
    1,
    false,
    0,
  ]);
  expect(player.scene.value.history.moments.findLast(({ t }) => t <= player.cursor.value).text).toMatch(
    /put k1|entry/i,
  );
});

test("every focus in the catalogue names a view, and every question has one right answer", async () => {
  const app = await appAt("");
  const lessons = app.catalogue.value.filter(({ path }) => /^lessons\/(?!drill)/.test(path));
  expect(lessons).toHaveLength(15);
  for (const { name } of lessons) {
    const { story } = (await library.recording(name)).data;
    const steps = stepsOf(story).slice(1);
    expect(
      steps.filter(({ focus }) => !focus),
      story.name,
    ).toEqual([]);
    const rights = steps.flatMap(({ question }) => question?.options.filter(({ right }) => right).length ?? []);
    expect(new Set(rights), story.name).toEqual(new Set([1]));
    for (const [, name] of story.source.matchAll(/\]\(#(.*?)\)/g)) expect(library.has(name), name).toBe(true);
  }
});

test("side by side pairs like steps, and finds where the runs part", async () => {
  const comparison = (await appAt("compare=etcd-18667")).shown.value;
  const steps = comparison.rows.value.map((cells) => cells.map(({ step, waits }) => (waits ? "-" : step)).join(""));
  expect(steps.slice(0, 5)).toEqual(["00", "11", "22", "33", "44"]);
  expect(steps.filter((pair) => pair.includes("-"))).toHaveLength(1);
  expect(comparison.first).toEqual({ row: 3, what: "cause" });
  const differing = comparison.rows.value[4].map(({ lines }) => lines.flatMap((l) => (l.differs ? l.text : [])));
  expect([differing[0], differing[1].slice(0, 2)]).toEqual([
    ["foo", "foo"],
    ["v2", "v2"],
  ]);

  const restore = (await appAt("compare=consul-8351-restore")).shown.value;
  expect(restore.first.row).toBe(3);
});

test("a link holds the branch on show and no other, and says when its replay differs", async () => {
  const { workspace } = await appAt("");
  const start = workspace.player.end.value;
  await workspace.player.input({ op: "type", text: "echo secret" });
  await workspace.player.seek(start);
  await workspace.player.input({ op: "type", text: "etcdctl put ключ '<b>'" });
  await workspace.player.simulation.fastForward();
  const saved = await workspace.share();
  expect(JSON.stringify(saved)).not.toContain("secret");

  const same = await appAt(await toLink(saved));
  expect([same.notice.value, textOf(same.workspace)]).toEqual([undefined, textOf(workspace)]);
  const other = await appAt(await toLink({ ...saved, digest: "0".repeat(64) }));
  expect(other.notice.value.text).toContain("This replay differs");
});

test("a link of format 1 opens whole", async () => {
  const { workspace, notice } = await appAt(readFileSync(new URL("../testing/format-1.link", import.meta.url), "utf8"));
  expect(notice.value).toBeUndefined();
  expect([
    workspace.reading.story.title,
    workspace.reading.current.value,
    workspace.player.simulation.branches.current.value,
  ]).toEqual(["Kept", 1, 1]);
  expect(workspace.player.selection.value).toEqual({ member: "m2" });
  expect(textOf(workspace)).toMatch(/sim crash m3[\s\S]*typed[\s\S]*\^C/);
});

test("a link that is no use names the cause, and leaves the run", async () => {
  const app = await appAt("");
  const { workspace } = app;
  const pack = (text) => `run=1.${deflateSync(text).toString("base64url")}`;
  const good = await toLink(await workspace.share());
  for (const [link, cause] of [
    [good.slice(0, -9), "cut short"],
    ["run=", "cut short"],
    [good.replace("run=1", "run=3"), "newer release"],
    [pack("[]"), "is not valid"],
    [pack('{"format":1,"branch":0,"branches":[{"inputs":[{"op":"new","t":0}]}]}'), "branches.0.inputs.0.op"],
    [pack('{"format":1,"branch":3,"branches":[]}'), "does not hold a run"],
    [pack(" ".repeat(40 << 20)), "more than 32 MiB"],
  ]) {
    await app.open(link);
    expect([app.notice.value.text, app.workspace]).toEqual([expect.stringContaining(cause), workspace]);
  }
});

test("the editor's check gives errors and wrong output at their lines", async () => {
  const app = await appAt("");
  const lines = async (name, text) =>
    (await app.check({ name, text })).map((p) => `${p.line} ${p.severity} ${p.message}`);
  expect(await lines("a.t", "$ echo a\na\n")).toEqual([]);
  expect(await lines("a:1.t", "$ echo a\n$ fi\n")).toEqual([expect.stringMatching(/^2 error syntax error/)]);
  expect(await lines("a.md", "")).toEqual(["0 error there are no commands in it"]);
  expect(await lines("a.md", "<!-- focus: log -->\n```console\n$ echo a\nb\n```\n")).toEqual([
    expect.stringMatching(/^1 warning No view is named “log”/),
    expect.stringMatching(/^3 warning .*\n- b\n\+ a$/),
  ]);
  expect(await lines("a.t", "$ sleep 99999\n")).toEqual([expect.stringMatching(/^0 warning It runs too long/)]);
});
