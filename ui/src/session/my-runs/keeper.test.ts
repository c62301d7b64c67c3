import { readFileSync } from "node:fs";
import { set, values } from "idb-keyval";
import { beforeEach, expect, test, vi } from "vitest";
import { Died } from "../../sources/failures";
import { library, loadEngine } from "../../testing/engine";
import { emptyStorage, runsStore } from "../../testing/storage";
import { App } from "../app";
import { toLink } from "../link";
import { toFile } from "./file";

const engine = await loadEngine();
beforeEach(emptyStorage);

async function appAt(fragment, ask = engine) {
  const app = new App(ask, library);
  await app.start();
  await app.open(fragment);
  return app;
}

async function type({ workspace }, text) {
  await workspace.player.input({ op: "type", text });
  await workspace.player.simulation.fastForward();
}

const records = async (app) => (await app.myRuns.list()).records;
const addressOf = (app) => app.visit.value.address;
const textOf = ({ workspace }) => workspace.player.scene.value.history.terminal.map(({ text }) => text).join("\n");
const story = new Blob(["# Mine\n\n```console\n$ echo one\n```\n"]);

test.each(["", "playground=3.4.23", "election", "compare=etcd-18667"])(
  "what is only read at #%s keeps its address, and is not kept",
  async (address) => {
    const app = await appAt(address);
    await app.workspace?.reading?.goTo(2, { instantly: true });
    expect([addressOf(app), await records(app)]).toEqual([address, []]);
  },
);

test("a link is kept from its first change, and its address then opens the changed run", async () => {
  const sender = await appAt("");
  await type(sender, "echo sent");
  const link = await toLink(await sender.workspace.share());
  await emptyStorage();
  const app = await appAt(link);
  expect([addressOf(app), await records(app)]).toEqual([link, []]);
  await type(app, "echo added");
  expect(textOf(await appAt(addressOf(app)))).toMatch(/sent[\s\S]*added/);
});

test("a built cluster and a story are kept untouched, and the same story only once", async () => {
  const app = await appAt("");
  await app.openBuiltCluster("sim cluster etcd --version 3.7.4");
  await app.openFile("mine.md", story);
  await app.openFile("mine.md", story);
  expect((await records(app)).map(({ name }) => name).sort()).toEqual(["Built cluster", "Mine"]);
});

test("a fault given to one of two runs side by side is kept", async () => {
  const app = await appAt("compare=etcd-18667");
  await app.shown.value.sides[1].player.input({ op: "act", text: "sim crash m2" });
  expect((await records(app)).map(({ home }) => home)).toEqual(["etcd-18667.fixed"]);
});

test("a draft alone is work, and a lesson whose draft is discarded is the lesson again", async () => {
  const app = await appAt("election");
  app.workspace.drafts.value = { story: { name: "a.md", text: "half" } };
  await records(app);
  const again = await appAt(addressOf(app));
  expect([again.workspace.drafts.value.story.text, again.notice.value.action.label]).toEqual([
    "half",
    "Open the draft",
  ]);
  expect(JSON.stringify(await again.workspace.share())).not.toContain("half");
  again.workspace.drafts.value = {};
  await records(again);
  expect([addressOf(again), await values(runsStore)]).toEqual(["election", []]);
});

test("a command that still waits for the engine is kept, and runs when its run is opened", async () => {
  const app = await appAt("", () => new Promise(() => {}));
  void app.workspace.player.input({ op: "type", text: "echo early" });
  await records(app);
  const again = await appAt(addressOf(app));
  await again.workspace.player.simulation.fastForward();
  expect(textOf(again)).toContain("echo early\nearly");
  expect(await records(again)).toHaveLength(1);
});

test("a command that the engine has not answered yet goes on when its run is opened", async () => {
  const slow = vi.fn((request) => (request.text === "sleep 5" ? new Promise(() => {}) : engine(request)));
  const app = await appAt("", slow);
  await type(app, "true");
  void app.workspace.player.input({ op: "type", text: "sleep 5" });
  await vi.waitFor(() => expect(slow).toHaveBeenCalledWith(expect.objectContaining({ text: "sleep 5" })));
  await records(app);
  const { player } = (await appAt(addressOf(app))).workspace;
  expect([player.busyAtEnd, player.playing.value]).toEqual([true, true]);
});

test("inputs that a dying engine costs a replay stay in their record", async () => {
  const app = await appAt("");
  for (const word of ["before", "poison", "after"]) await type(app, `echo ${word}`);
  const fragile = (request) =>
    request.text?.includes("poison") ? Promise.reject(new Died("it overflowed", request.op)) : engine(request);
  const cut = await appAt(addressOf(app), fragile);
  expect(textOf(cut)).not.toContain("after");
  await records(cut);
  expect(textOf(await appAt(addressOf(app)))).toContain("after");
});

test("a run saved at any frame replays to its own digest, and another digest is told", async () => {
  const app = await appAt("");
  const { player } = app.workspace;
  // Auto speed would hurry the endless watch through hours.
  player.speed.value = 1;
  await player.input({ op: "type", text: "etcdctl lease grant 2; sim crash m1; etcdctl put a 1; etcdctl watch a" });
  const other = new App(engine, library);
  for (let frame = 0; frame < 120; frame++) {
    await player.frame(100);
    if (frame % 3) continue;
    const saved = app.workspace.save();
    await other.restore(saved, undefined, { home: "run=" });
    expect([saved.digest?.length, other.notice.value]).toEqual([64, undefined]);
  }
  await other.restore({ ...app.workspace.save(), digest: "0".repeat(64) });
  expect(other.notice.value.text).toContain("the model has been corrected since");
});

test("a run that a corrected model takes longer over still gets through every input", async () => {
  const inputs = ["sim cluster etcd", "sleep 1", "echo last"].map((text, at) => ({ t: at * 1000, op: "type", text }));
  const branches = [{ inputs, end: 3000, cursor: 3000 }];
  const app = await appAt(await toLink({ format: 1, branch: 0, branches, digest: "0".repeat(64) }));
  for (let frame = 0; frame < 500 && app.workspace.player.busyAtEnd; frame++) await app.workspace.player.frame(100);
  expect(textOf(app)).toContain("echo last\nlast");
});

test("a download holds the story, every branch and the drafts, and opens in another browser", async () => {
  const app = await appAt("");
  await app.openFile("mine.md", story);
  await app.workspace.reading.goTo(0, { instantly: true });
  expect(toFile((await records(app))[0])).toEqual({ name: "mine.md", text: await story.text() });
  await type(app, "echo two");
  app.workspace.drafts.value = { transcript: { name: "a.t", text: "$ echo 'open" } };
  await app.myRuns.rename((await records(app))[0].id, "../My «best» run");
  const { name, text } = toFile((await records(app))[0]);
  expect(name).toBe("My-best-run.run.json");

  await emptyStorage();
  const other = await appAt("");
  await other.openFile("renamed by the browser", new Blob([text]));
  const work = ({ story, branches, drafts }) => [story, branches.map(({ inputs }) => inputs), drafts];
  expect(work(other.workspace.save())).toEqual(work(app.workspace.save()));
  expect((await records(other)).map(({ name }) => name)).toEqual(["../My «best» run"]);

  for (const [bad, cause] of [
    [text.slice(0, -9), "a.json: it is cut short"],
    [text.replace('"format": 1', '"format": 2'), "upgrade"],
    [text.replace('"op": "type"', '"op": "new"'), "is not valid"],
  ]) {
    expect(await other.openFile("a.json", new Blob([bad]))).toBe(false);
    expect(other.notice.value.text).toContain(cause);
  }
});

test("a record of format 1 opens whole", async () => {
  // This is never regenerated: every release must open it as it is.
  const record = JSON.parse(readFileSync(new URL("../../testing/my-runs-1.json", import.meta.url), "utf8"));
  await set(record.id, record, runsStore);
  const app = await appAt(`my=${record.id}`);
  await app.workspace.player.simulation.fastForward();
  expect(textOf(app)).toMatch(/\ngiven[\s\S]*\npending/);
  expect([app.workspace.player.simulation.branches.all.value.length, app.workspace.drafts.value.story.text]).toEqual([
    2,
    "# Half written",
  ]);
  expect((await records(app)).map(({ name }) => name)).toEqual(["Kept by name"]);
});

test("a download of format 1 opens whole", async () => {
  // This is never regenerated: every release must open it as it is.
  const file = readFileSync(new URL("../../testing/format-1.run.json", import.meta.url));
  const app = await appAt("");
  await app.openFile("kept.run.json", new Blob([file]));
  await app.workspace.player.simulation.fastForward();
  expect(textOf(app)).toMatch(/\ngiven[\s\S]*\npending/);
  expect([app.workspace.player.simulation.branches.all.value.length, app.workspace.drafts.value.story.text]).toEqual([
    2,
    "# Half written",
  ]);
  expect((await records(app)).map(({ name }) => name)).toEqual(["Kept in a file"]);
});

test("a link with real data leaves neither its run nor its address to be stored", async () => {
  const shared = await (await appAt("playground=3.4.23")).workspace.share();
  const app = await appAt(await toLink({ ...shared, real: true }));
  expect([app.workspace.origin.real, app.visit.value.place, await records(app)]).toEqual([true, { address: "" }, []]);
});
