import { beforeEach, expect, test, vi } from "vitest";
import { library } from "../testing/engine";
import { emptyStorage } from "../testing/storage";
import { placeInCourse } from "./course";
import { glossaryEntries } from "./glossary";

beforeEach(async () => {
  await emptyStorage();
  vi.resetModules();
});

test("each lesson leads to the next, and the last to the first drill", async () => {
  const stories = await library.catalogue();
  const placeOf = (name) => {
    const place = placeInCourse(stories, name);
    return place && [place.number, place.next?.name];
  };
  expect(["why-raft", "sessions", "drill-no-space", "etcd-18667"].map(placeOf)).toEqual([
    [1, "election"],
    [15, "drill-dead-member"],
    undefined,
    undefined,
  ]);
});

test("progress is stored only where it has been turned on", async () => {
  const { finished, markFinished } = await import("./course");
  markFinished("election");
  expect([[...finished.value], Object.keys(localStorage)]).toEqual([["election"], []]);
});

test("progress keeps what another tab has stored meanwhile", async () => {
  const { keepProgress, markFinished } = await import("./course");
  keepProgress();
  localStorage.setItem("raftarium.finished", '["quorum"]');
  markFinished("election");
  expect(localStorage.getItem("raftarium.finished")).toBe('["quorum","election"]');
});

test.each(["{", "7", '{"a":1}', "[1,null]"])("stored progress of %s counts as none", async (text) => {
  const { finished, keepProgress } = await import("./course");
  localStorage.setItem("raftarium.finished", text);
  keepProgress();
  expect(finished.value.size).toBe(0);
});

test("the glossary arrives after it is first asked for, with one meaning for each spelling", async () => {
  expect(glossaryEntries()).toEqual([]);
  await vi.waitUntil(() => glossaryEntries().length > 0);
  const entries = glossaryEntries();
  expect(entries.find(({ term }) => term === "entry")).toEqual({
    term: "entry",
    forms: ["entry", "entries"],
    definition: expect.stringMatching(/^One item in a log\./),
  });
  for (const { term, definition } of entries) expect(definition, term).toMatch(/^[A-Za-z][^<]{20,200}\.$/);
  const forms = entries.flatMap(({ forms }) => forms.map((form) => form.toLowerCase()));
  expect(new Set(forms).size).toBe(forms.length);
});
