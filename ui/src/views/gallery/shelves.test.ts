import { expect, test } from "vitest";
import { library } from "../../testing/engine";
import { matches, shelve, sketchOf, sourceOf, summaryOf, twinOf } from "./shelves";

const story = (prose, ...commands) => ({ path: "", title: "", steps: [{ title: "", prose, commands }] });

test("every story of the catalogue is on a shelf or is a twin, and has a short summary", async () => {
  const stories = await library.catalogue();
  const { lessons, drills, incidents } = shelve(stories);
  const twins = incidents.map((incident) => twinOf(incident, stories));
  expect([...lessons, ...drills, ...incidents, ...twins].map(({ name }) => name).sort()).toEqual(
    stories.map(({ name }) => name).sort(),
  );
  for (const entry of stories) expect(summaryOf(entry), entry.name).toMatch(/^[^·]{20,260}[.?!*]$/);
});

test.each([
  ["[a#1](https://a.example) · fixed\n\nOne on\n3.6. Two. Three.\n\nMore.", "One on 3.6. Two."],
  ["**Alert: down.** Run `a. b` now. Three.", "**Alert: down.** Run `a. b` now."],
  ["**One. Two. Three** end. Next. Last.", "**One. Two. Three** end. Next."],
  ["[Raft](https://a.example) elects", "[Raft](https://a.example) elects"],
  [`Short. ${"Long ".repeat(60)}.`, "Short."],
  ["", ""],
])("the summary of %j", (prose, summary) => expect(summaryOf(story(prose))).toBe(summary));

test("a filter takes words in any order, and passes over addresses", () => {
  const split = story("[etcd#1](https://a.example) · old\n\nA Split vote");
  expect(sourceOf(split)).toBe("etcd#1");
  expect(["vote split", " ", "vote lease", "https"].map((text) => matches(split, text))).toEqual([
    true,
    true,
    false,
    false,
  ]);
});

test("a sketch counts each cluster's members", () => {
  const built = story("", "sim cluster etcd; sim cluster consul a --members=x@e,y@w", "sim cluster etcd --members 5");
  expect(sketchOf(built).clusters.map(({ product, members }) => product + members)).toEqual([
    "etcd3",
    "consul2",
    "etcd5",
  ]);
  expect(sketchOf(story("", "consul leave"))).toEqual({
    clusters: [{ product: "consul", members: 3 }],
    crashes: true,
    cuts: false,
  });
});

test("the commands that the catalogue keeps of a story give the same picture as all of them", async () => {
  for (const outline of await library.catalogue()) {
    const { story } = (await library.recording(outline.name)).data;
    expect(sketchOf(outline), outline.name).toEqual(sketchOf(story));
  }
});
