import { highlightTree, tagHighlighter, tags } from "@lezer/highlight";
import { expect, test } from "vitest";
import { scenarioLanguage } from "./syntax";

function marked(story, text) {
  const names = ["keyword", "comment", "number", "meta", "heading"];
  const highlighter = tagHighlighter(names.map((name) => ({ tag: tags[name], class: name })));
  const marks = [];
  const tree = scenarioLanguage(story).parser.parse(text);
  highlightTree(tree, highlighter, (from, to, name) => marks.push(`${name}: ${text.slice(from, to)}`));
  return marks;
}

test("a transcript", () => {
  expect(marked(false, "# Why\n$ cat <<E\n> E\n$5\n[1]\n[1] 100")).toEqual([
    "comment: # Why",
    "keyword: cat <<E",
    "keyword: E",
    "number: [1]",
  ]);
});

test("in a story, # is a heading, a comment or neither, by where it stands", () => {
  expect(marked(true, "# A\n$ prose\n```console\n# b\n```\n````text\n```\n# c\n````\n## D")).toEqual([
    "heading: # A",
    "meta: ```console",
    "comment: # b",
    "meta: ```",
    "meta: ````text",
    "meta: ````",
    "heading: ## D",
  ]);
});
