import { expect, test } from "vitest";
import { library } from "../testing/engine";
import { Comparison } from "./comparison";
import { pairSteps } from "./pairing";
import { stepsOf } from "./steps";
import { RunWorkspace } from "./workspace";

const incidents = (await library.catalogue()).map(({ name }) => name).filter((name) => library.has(`${name}.fixed`));

const withoutMarks = (story) => ({
  ...story,
  steps: story.steps.map((step) => ({ ...step, prose: step.prose.replace(/<!-- (pair|cause).*/g, "") })),
});

async function compare(name, edit = (story) => story) {
  const side = async (name) => {
    const recording = await library.recording(name);
    return new RunWorkspace(expect.unreachable, expect.unreachable, { story: edit(recording.data.story), recording });
  };
  const comparison = new Comparison([await side(name), await side(`${name}.fixed`)]);
  await comparison.prepare();
  const titles = comparison.rows.value.map((cells) =>
    cells.map(({ step, waits }, side) => (waits ? "" : comparison.sides[side].reading.steps[step].title)),
  );
  return { titles, first: comparison.first };
}

test("marked steps stand together, and a step that is like none stands alone", async () => {
  expect((await compare("consul-leave")).titles.slice(1)).toEqual([
    ["s1 leaves: three become two", "Kill all three at once"],
    ["s2 leaves: two become one", ""],
    ["s3 leaves", ""],
    ["Two of three return, and cannot elect", "They heal by themselves"],
    ["Recover with peers.json", ""],
    ["An acknowledged write is gone", ""],
    ["", "Autopilot shrinks the quorum too"],
  ]);
});

test("the first difference is the cause, and not an earlier flag, with marks or without", async () => {
  const marked = await compare("consul-8351");
  expect([marked.first.what, marked.titles[marked.first.row][0]]).toEqual(["cause", "One listing comes back empty"]);
  const plain = await compare("consul-8351", withoutMarks);
  expect([plain.first.what, plain.titles[plain.first.row][0]]).toEqual(["checks", "One listing comes back empty"]);
});

test("without marks, likeness finds most of the authors' pairs, and makes none that they did not", async () => {
  let marked = 0;
  let found = 0;
  for (const name of incidents) {
    const stories = await Promise.all(
      [name, `${name}.fixed`].map(async (name) => (await library.recording(name)).data.story),
    );
    const pairsOf = (stories) =>
      pairSteps(...stories.map(stepsOf))
        .filter((pair) => pair.every(Boolean))
        .map(String);
    const wanted = pairsOf(stories);
    const guessed = pairsOf(stories.map(withoutMarks));
    expect(wanted, name).toEqual(expect.arrayContaining(guessed));
    marked += wanted.length;
    found += guessed.length;
  }
  expect(found / marked).toBeGreaterThan(0.7);
});
