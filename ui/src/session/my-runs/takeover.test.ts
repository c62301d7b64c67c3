import { readFileSync } from "node:fs";
import { values } from "idb-keyval";
import { beforeEach, expect, test } from "vitest";
import { library } from "../../testing/engine";
import { emptyStorage, failWrites, runsStore } from "../../testing/storage";
import { MyRuns } from "./my-runs";
import { takeOver } from "./takeover";

beforeEach(emptyStorage);

const tab = JSON.parse(readFileSync(new URL("../../testing/format-1.tab", import.meta.url), "utf8"));
const playground = (...commands) => ({
  format: 1,
  branch: 0,
  branches: [{ inputs: commands.map((text) => ({ t: 0, op: "submit", text })), end: 0, cursor: 0 }],
});
const draft = (text) => ({ name: "draft.md", text });

function firstRelease(items) {
  for (const [key, value] of Object.entries(items)) sessionStorage.setItem(`raftarium.${key}`, JSON.stringify(value));
  return takeOver(new MyRuns(), library);
}

test("the run, the run put aside and every draft are taken over, and only once", async () => {
  const items = {
    tab: { ...tab, aside: playground("sim cluster etcd", "echo aside"), editing: true },
    drafts: { "kept.md": draft("of the story"), "": draft("of the run"), "lessons/quorum.md": draft("of a lesson") },
  };
  const { fragment, place } = await firstRelease(items);
  const records = Object.fromEntries((await values(runsStore)).map((record) => [record.name, record]));
  expect(Object.keys(records).sort()).toEqual(["Draft of draft.md", "Kept", "Playground"]);
  expect([fragment, place]).toEqual(["", { address: `my=${records.Kept.id}`, editing: true }]);
  expect(records.Kept.run).toMatchObject(tab.stage);
  expect(records.Kept.run.drafts).toEqual({ story: draft("of the story"), transcript: draft("of the run") });
  expect(records.Playground.run).toMatchObject(items.tab.aside);
  expect(records["Draft of draft.md"].run.drafts).toEqual({ transcript: draft("of a lesson") });
  expect(Object.keys(sessionStorage)).toEqual([]);

  // A duplicate of the tab holds the same.
  expect((await firstRelease(items)).place).toEqual(place);
  expect(await values(runsStore)).toHaveLength(3);
});

test("a built cluster is taken over, and a lesson that was only read keeps its place", async () => {
  await firstRelease({ tab: { fragment: "", stage: playground("sim cluster consul") } });
  const { path, source } = (await library.recording("election")).data.story;
  const stage = { ...playground(), story: { path, source }, step: 3 };
  const { place } = await firstRelease({ tab: { fragment: "election", stage } });
  expect([place.address, place.run.step, (await values(runsStore)).length]).toEqual(["election", 3, 1]);
});

test("a clone is taken out of storage, and not put into more", async () => {
  const { place } = await firstRelease({ tab: { fragment: "", stage: { ...playground("secret"), real: true } } });
  expect(place.address).toMatch(/^my=/);
  expect([await values(runsStore), { ...sessionStorage }, { ...localStorage }]).toEqual([[], {}, {}]);
});

test("what cannot be stored, or read, is left where it was", async () => {
  const full = failWrites("QuotaExceededError");
  await firstRelease({ tab });
  expect(Object.keys(sessionStorage)).toEqual(["raftarium.tab"]);
  full.mockRestore();
  await expect(firstRelease({ tab: { ...tab, aside: { format: 3 } } })).rejects.toThrow("upgrade");
  expect([Object.keys(sessionStorage), (await values(runsStore)).length]).toEqual([["raftarium.tab"], 1]);
});
