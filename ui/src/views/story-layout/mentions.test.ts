import { expect, test } from "vitest";
import { Annotator } from "./mentions";

const glossary = [
  { term: "committed", forms: ["committed", "commits"] },
  { term: "election", forms: ["election"] },
  { term: "election timer", forms: ["election timer"] },
  { term: "entry", forms: ["entry"] },
  { term: "quorum", forms: ["quorum"] },
];
const vocabulary = { members: ["m1", "m10", "a", "db.1"], hasEntries: true, hasWrites: true, glossary };

function marked(text, annotator = new Annotator(vocabulary)) {
  const pieces = annotator.pieces(text);
  expect(pieces.map((piece) => piece.text).join("")).toBe(text);
  return pieces.flatMap(({ mention, term }) => mention ?? term?.term ?? []);
}

test("a member is found as a whole word, but not one whose name is an ordinary word", () => {
  expect(marked("m1's peer m10 is a member; m11, xm1, m1-old and dbx1 are not. db.1 is.")).toEqual([
    { member: "m1" },
    { member: "m10" },
    { member: "db.1" },
  ]);
  expect(new Annotator(vocabulary).mentionInCode("a")).toEqual({ member: "a" });
});

test("an entry or a write is a mention only while the picture can show it", () => {
  const withoutLogs = new Annotator({ ...vocabulary, hasEntries: false, hasWrites: false });
  expect(marked("Entry 15, at index\n16")).toEqual([{ entry: 15 }, { entry: 16 }]);
  expect(marked("Entry 15", withoutLogs)).toEqual([]);
  expect(new Annotator(vocabulary).mentionInCode("owner = ann")).toEqual({ code: "owner = ann" });
  expect(new Annotator(vocabulary).mentionInCode("etcdctl get a")).toBeUndefined();
  expect(withoutLogs.mentionInCode("owner = ann")).toBeUndefined();
});

test("a term is marked at its first use in any form, and the longest term wins", () => {
  const annotator = new Annotator(vocabulary);
  expect(marked("It Commits when the election\ntimer and check-quorum allow.", annotator)).toEqual([
    "committed",
    "election timer",
  ]);
  expect(marked("Once committed, no election undoes it.", annotator)).toEqual(["election"]);
});
