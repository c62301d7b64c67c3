import { expect, test } from "vitest";
import { crashCost } from "./durability";

test("a crash costs what is not yet on disk", () => {
  const log = { last: 9, synced: 9, commit: 7, syncedCommit: 7, applied: 7 };
  const disk = { term: 2, vote: "m1", store: 7 };
  expect(crashCost({ role: { term: 2, vote: "m1" }, log, disk })).toBe("A crash now would lose no entry and no vote.");
  expect(crashCost({ role: { term: 3, vote: "m1" }, log: { ...log, synced: 7 }, disk: { ...disk, store: 6 } })).toBe(
    "A crash now would lose entries 8 to 9, term 3 and its vote for m1. It would apply entry 7 again.",
  );
});

test("a store that counts an entry which it lacks is not called safe", () => {
  const log = { last: 8, synced: 8, commit: 8, syncedCommit: 8, applied: 7 };
  expect(crashCost({ role: { term: 2 }, log, disk: { term: 2, store: 8, unapplied: true } })).toBe(
    "A crash now would lose the effect of entry 8, which the store on disk counts as applied and lacks.",
  );
});
