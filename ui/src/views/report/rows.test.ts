import { expect, test } from "vitest";
import { rowsOf } from "./rows";

const sides = (diff: string) => rowsOf(diff).map(({ theirs, ours }) => [theirs?.own, ours?.own]);

test("a line of the reporter's stands beside the one that came in its place", () => {
  expect(sides("  key\n- old\n- more\n+ new\n  end\n+ extra")).toEqual([
    ["", ""],
    ["old", "new"],
    ["more", undefined],
    ["", ""],
    [undefined, "extra"],
  ]);
});

test("only the words that differ are marked", () => {
  expect(rowsOf('- {"revision":17,"count":1}\n+ {"revision":18,"count":1}')[0]?.ours).toEqual({
    before: '{"revision":',
    own: "18",
    after: ',"count":1}',
  });
  expect(sides("- a a\n+ a a a")).toEqual([["", " a"]]);
});
