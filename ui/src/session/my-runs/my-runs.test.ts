import { set, values } from "idb-keyval";
import { beforeEach, expect, test } from "vitest";
import { realMark } from "../../generated/protocol";
import { emptyStorage, failWrites, runsStore } from "../../testing/storage";
import { readSaved } from "../saved";
import * as journal from "./journal";
import { MyRuns } from "./my-runs";
import { newRecord } from "./record";

beforeEach(emptyStorage);

const runOf = (...commands) =>
  readSaved({
    format: 1,
    branch: 0,
    branches: [{ inputs: commands.map((text) => ({ t: 0, op: "type", text })), end: 0, cursor: 0 }],
  });
const change = (record, writer, ...commands) => ({
  record: {
    ...record,
    version: { ...record.version, [writer]: (record.version[writer] ?? 0) + 1 },
    run: runOf(...commands),
  },
  writer,
  edited: true,
});
const stored = async () =>
  (await values(runsStore)).map(({ name, run }) => `${name}: ${run.branches[0].inputs.map(({ text }) => text)}`).sort();

async function storedRecord() {
  const first = change(newRecord(runOf(), "Mine"), "first", "a");
  await new MyRuns().save(first);
  return first.record;
}

test("two writers of one record both keep their work, and the later one makes a single copy", async () => {
  const record = await storedRecord();
  expect(await new MyRuns().save(change(record, "left", "a", "b"))).toBe(record.id);
  const right = new MyRuns();
  const once = change(record, "right", "a", "c");
  const twice = change(once.record, "right", "a", "c", "d");
  expect(await Promise.all([right.save(once), right.save(twice)])).toEqual(["right", "right"]);
  expect(await stored()).toEqual(["Mine (copy): a,c,d", "Mine: a,b"]);
});

test("a tab that only looks at a run neither copies it, takes it back nor undeletes it", async () => {
  const record = await storedRecord();
  const look = () => new MyRuns().save({ record, writer: "looker", edited: false });
  await new MyRuns().save(change(record, "other", "a", "b"));
  await look();
  expect(await stored()).toEqual(["Mine: a,b"]);
  await new MyRuns().remove(record.id);
  await look();
  expect(await stored()).toEqual([]);
});

test("a change outlives a deletion, and a name outlives a change, in another tab", async () => {
  const record = await storedRecord();
  await new MyRuns().rename(record.id, "Renamed");
  const next = change(record, "open", "a", "b");
  await new MyRuns().save(next);
  expect(await stored()).toEqual(["Renamed: a,b"]);
  await new MyRuns().remove(record.id);
  await new MyRuns().save(change(next.record, "open", "a", "b", "c"));
  expect(await stored()).toEqual(["Mine: a,b,c"]);
});

test("a record is not retired once another tab has added to it", async () => {
  const record = await storedRecord();
  await new MyRuns().save(change(record, "other", "a", "b"));
  await new MyRuns().retire(record);
  expect(await stored()).toEqual(["Mine: a,b"]);
});

test("a change is in the journal at once, and leaves it when IndexedDB has it", async () => {
  const saving = new MyRuns().save(change(newRecord(runOf()), "tab", "a"));
  expect(journal.entries()).toHaveLength(1);
  await saving;
  expect(Object.keys(localStorage)).toEqual([]);
});

test("the next tab stores what a closed one left in the journal, unless it is out of date", async () => {
  const record = await storedRecord();
  const last = change(record, "closed", "a", "b");
  journal.append(last);
  expect((await new MyRuns().get(record.id)).run).toEqual(last.record.run);
  journal.append({ record, writer: "first", edited: true });
  await new MyRuns().list();
  expect([await stored(), journal.entries()]).toEqual([["Mine: a,b"], []]);
});

test("a run that does not fit stays in the tab, and is stored when another is deleted", async () => {
  const old = await storedRecord();
  const myRuns = new MyRuns();
  const full = failWrites("QuotaExceededError");
  const id = await myRuns.save(change(newRecord(runOf(), "New"), "tab", "b"));
  expect([myRuns.unstored.value.get(id).obstacle, myRuns.atRisk]).toEqual(["full", true]);
  expect((await myRuns.list()).records.map(({ name }) => name).sort()).toEqual(["Mine", "New"]);
  myRuns.noteDownloaded(id);
  expect(myRuns.atRisk).toBe(false);
  full.mockRestore();
  await myRuns.remove(old.id);
  expect([await stored(), myRuns.unstored.value.size]).toEqual([["New: b"], 0]);
});

test("a deleted run does not come back from the journal", async () => {
  const myRuns = new MyRuns();
  const refusal = failWrites("SecurityError");
  const id = await myRuns.save(change(newRecord(runOf()), "tab", "a"));
  expect(myRuns.unstored.value.get(id).obstacle).toBe("refused");
  await myRuns.remove(id);
  refusal.mockRestore();
  expect((await new MyRuns().list()).records).toEqual([]);
});

test.each([
  ["a clone", { real: true }],
  ["a marked story", { story: { path: "a.t", source: `# ${realMark}\n` } }],
  ["a marked draft", { drafts: { transcript: { name: "a.t", text: `# ${realMark}\n` } } }],
  ["a pasted clone", { pending: [{ op: "type", text: `# ${realMark}\n` }] }],
])("%s is stored only when that is asked for", async (_, part) => {
  const myRuns = new MyRuns();
  const record = newRecord({ ...runOf("secret"), ...part }, "Real");
  await myRuns.add(record);
  expect([await stored(), Object.keys(localStorage)]).toEqual([[], []]);
  expect((await myRuns.get(record.id)).run).toEqual(record.run);
  await myRuns.allowRealData(record.id);
  expect(await stored()).toEqual(["Real: secret"]);
});

test("a record of a newer format is counted, refused by name and never written over", async () => {
  const record = newRecord(runOf("a"));
  await set(record.id, { format: 2 }, runsStore);
  expect(await new MyRuns().list()).toEqual({ records: [], unreadable: 1, refused: false });
  await expect(new MyRuns().get(record.id)).rejects.toThrow("upgrade");
  await new MyRuns().add(record);
  expect(await values(runsStore)).toEqual([{ format: 2 }]);
});
