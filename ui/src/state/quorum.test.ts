import { expect, test } from "vitest";
import { describeShortage, lacksQuorum } from "./quorum";

const voters = ["m1", "m2", "m3", "m4", "m5"];
const quorum = (running, ...groups) => ({ voters, needed: 3, running, groups });

test("a cluster lacks a quorum only if it has voters, and none of them reaches a majority", () => {
  expect(lacksQuorum(quorum(5, { votes: 3, quorate: ["m1"] }, { votes: 2 }))).toBe(false);
  expect(lacksQuorum(quorum(5, { votes: 2 }))).toBe(true);
  expect(lacksQuorum({ needed: 0, running: 0 })).toBe(false);
});

test.each([
  [quorum(0), "none is running"],
  [quorum(1, { votes: 1 }), "only 1 is running"],
  [quorum(2, { votes: 2 }), "only 2 are running"],
  [quorum(4, { votes: 2 }, { votes: 2 }), "at most 2 can reach each other"],
  [quorum(3, { votes: 1 }, { votes: 1 }, { votes: 1 }), "no two can reach each other"],
])("the shortage is told by its cause", (event, cause) => {
  expect(describeShortage(event)).toBe(`It needs 3 of its 5 voters, and ${cause}.`);
});
