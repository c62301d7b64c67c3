import { expect, test } from "vitest";
import { compactionInWords, faultsInWords, filesInWords } from "./database";

test("a compaction says how far it has got", () => {
  const compaction = { revision: 7, rows: 6, scanned: 3, removed: 1 };
  expect(compactionInWords(compaction)).toBe("Compacting at 7: 3 of 6 rows seen, 1 removed.");
  expect(compactionInWords({ ...compaction, done: true })).toBe("The compaction at 7 has finished, and removed 1 row.");
});

test("a snapshot that is not opened yet is not called the database", () => {
  const member = { disk: { store: 25 }, sideFiles: { snapshots: [17, 25] } };
  expect(filesInWords(member, { rows: 16 })).toBe(
    "A restart would use the snapshot up to entry 25, whose file waits to be opened. " +
      "The snapshot up to entry 17 has a file too.",
  );
  expect(filesInWords({ disk: { store: 25 }, sideFiles: { hasCopy: true } }, { rows: 16 })).toBe(
    "The file has 16 rows. A defragmentation’s copy lies beside it.",
  );
});

test("only a file that is wrong has faults", () => {
  const member = { name: "m3", disk: { store: 22 } };
  expect(faultsInWords(member, {})).toEqual([]);
  expect(faultsInWords(member, { misstamped: true, holds: 10, unlinked: true })).toEqual([
    "The file says that it is up to entry 22, but its rows are as of entry 10.",
    "m3 commits to another file, which has lost its name.",
  ]);
});
