import { expect, test } from "vitest";
import { Outline } from "../../state/outline";
import { crowdRoom, stretchesOf } from "./stretches";

function onTrack(times: number[], end: number) {
  const outline = new Outline();
  for (const time of times) outline.addKnot(time);
  const reigns = times.map((t, place) => ({ t, leader: "m1", term: place + 2 }));
  return stretchesOf(reigns, outline, (outline.positionOf(end) * crowdRoom) / 1000);
}

test("reigns that have room are drawn one by one, even a short one", () => {
  expect(onTrack([0, 1e9, 1e9 + 300, 2e9], 3e9).map(({ term, lastTerm }) => lastTerm ?? term)).toEqual([2, 3, 4, 5]);
});

test("thousands of elections are one stretch from the first, and the long reign after them keeps its own", () => {
  const times = Array.from({ length: 5000 }, (_, place) => place * 1000);
  const stretches = onTrack(times, 1e12);
  expect(stretches[0]).toMatchObject({ t: 0, term: 2 });
  expect(stretches[0].lastTerm).toBeGreaterThan(4996);
  expect(stretches.length).toBeLessThan(5);
  expect(stretches.at(-1)).toEqual({ t: times.at(-1), leader: "m1", term: 5001 });
});
