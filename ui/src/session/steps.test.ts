import { expect, test } from "vitest";
import { markProblems, panelsOf, stepsOf } from "./steps";

function stepWith(prose, commands = []) {
  const steps = [
    { title: "Title", prose: "" },
    { title: "Step", prose, commands },
  ];
  return stepsOf({ name: "a", title: "Title", path: "a.md", source: "", steps })[1];
}

test("a subject has every kind of item, and keeps each as it was written", () => {
  const items = [
    "m2",
    "cluster dc2",
    "entries 14-17",
    "key app/colour",
    "lock service/leader",
    "session on c1",
    "request",
    "request put owner ann",
    "message append-answer m3 m1",
    "output",
    "finding",
  ];
  const step = stepWith(`<!-- subject: ${items.join(",  ")} -->\nProse.`);
  expect(step.subject).toEqual({
    items,
    members: ["m2"],
    cluster: "dc2",
    entries: { item: "entries 14-17", from: 14, to: 17 },
    keys: ["app/colour"],
    locks: ["service/leader"],
    sessions: ["on c1"],
    requests: [{ item: "request" }, { item: "request put owner ann", text: "put owner ann" }],
    messages: [{ item: "message append-answer m3 m1", kind: "append-answer", from: "m3", to: "m1" }],
    output: true,
    finding: true,
  });
  expect(step.prose.trim()).toBe("Prose.");
  expect(panelsOf(step)).toEqual(["logs", "keys"]);
});

test("marks on adjacent lines are all read, and other comments are passed over", () => {
  const marks = [
    "subject: entries 15-16",
    "show: progress entry logs",
    "caption: It is committed: three of five\n  hold it.",
    "pair: heal",
    "cause",
    "focus: events m1",
    "clusters: a, b",
    "goal",
    "cause of death unknown",
    "todo: reword",
  ];
  const source = marks.map((mark) => `<!-- ${mark} -->`).join("\n");
  expect(stepWith(source)).toMatchObject({
    show: ["logs", "progress", "entry"],
    caption: "It is committed: three of five hold it.",
    pair: "heal",
    cause: true,
    focus: { view: "events", member: "m1" },
    clusters: ["a", "b"],
    part: "goal",
  });
  expect(markProblems(source)).toEqual([]);
});

test.each([
  ["", ["sim crash m2", "sleep 1"], ["m2"], []],
  ["", ["etcdctl --endpoints=m3 put a 1"], ["m3", "request", "output"], ["logs"]],
  ["", ["consul kv get a"], ["request", "output"], []],
  ["", ["etcdctl --endpoints=127.0.0.1:2379 member list"], ["output"], []],
  ["<!-- focus: inspector m3 -->", ["sim crash m1"], ["m1", "m3"], ["member"]],
  ["<!-- subject: entry 9 -->\n<!-- show: entry -->", [], ["entry 9"], ["entry"]],
  ["<!-- subject: session ann, lock a -->", [], ["session ann", "lock a"], ["locks"]],
  ["<!-- subject: lock, session -->", [], ["lock", "session"], []],
  ["<!-- focus: clients -->", ["etcdctl put a 1"], ["request", "output"], ["clients"]],
  ["<!-- focus: logs -->\n<!-- subject: m1 -->", ["etcdctl put a 1"], ["m1"], []],
])("a step with %j and %j is about %j, and shows %j", (prose, commands, items, panels) => {
  const step = stepWith(prose, commands);
  expect(step.subject.items).toEqual(items);
  expect(panelsOf(step)).toEqual(panels);
});

test.each([
  ["subject: m1 m2", "“m1 m2” is not a subject. Put commas between the items."],
  ["subject: m1,", "An item of the subject is empty."],
  ["subject: entry x", "“entry x” should be like “entry 15” or “entries 14-17”."],
  ["subject: entries 9-3", "“entries 9-3” should be like"],
  ["subject: entries 1-7", "at most 6 entries"],
  ["subject: entry 1, entry 3", "already names entry 1"],
  ["subject: cluster", "should name one cluster"],
  ["subject: key", "needs the key's name"],
  ["subject: output m1", "“output” takes nothing after it."],
  ["subject: message votes", "No message is of the kind “votes”."],
  ["show: log", "Nothing to show is named “log”."],
  ["show: logs keys events", "Only the first 2 are shown."],
  ["show: entry", "needs an entry in the step's subject"],
  ["show: member", "needs a member in the step's subject"],
  ["caption:", "needs text after it"],
  ["focus: log", "No view is named “log”."],
])("the mark %j is reported on its line", (mark, message) => {
  const source = `# Title\r\n\r\n## Step\r\n\r\n<!-- ${mark} -->\r\n\r\n## Next\r\n`;
  expect(markProblems(source)).toEqual([{ line: 5, message: expect.stringContaining(message) }]);
});

test("a comment in a code block is no mark", () => {
  expect(markProblems("```console\n$ cat page.html\n<!-- show: nothing -->\n```\n")).toEqual([]);
});
