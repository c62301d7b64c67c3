import { Lexer, type Token, type Tokens } from "marked";
import type { Story, StoryStep } from "../generated/protocol";
import {
  conflictsIn,
  type Detail,
  isPanel,
  type Marks,
  maxPanels,
  type Panel,
  readMark,
  shownBy,
  type View,
} from "./marks";
import { addItem, type Subject, subjectOfCommands, writesKeys } from "./subject";

export { type Detail, type Panel, type View, views } from "./marks";
export type { Subject } from "./subject";

/** A story's step, with what its Markdown asks of the page. */
export interface Step extends Marks {
  title: string;
  /** With a question, only what comes before its options. */
  prose: string;
  commands: string[];
  /** The output that the file shows for each command, where that may hold IDs for the engine to bind. */
  copied?: string[];
  question?: { options: { text: string; right: boolean }[]; explanation: string };
  /** What the step names, or else what its commands suggest. */
  subject: Subject;
  /** The panels and details to show, with the panels that the subject brings on. */
  show: (Panel | Detail)[];
}

export function stepsOf(story: Story): Step[] {
  return isNarrated(story) ? story.steps.map(read) : stepPerCommand(story);
}

/** Whether a file is told in steps under headings. A plain transcript or script is not. */
export function isNarrated(story: Story | undefined): boolean {
  return (story?.steps.length ?? 0) > 1;
}

/** The step of each command, in the order of the file. */
export function stepOfEachCommand(steps: Step[]): number[] {
  return steps.flatMap(({ commands }, step) => commands.map(() => step));
}

/** The panels that stand beside the picture. */
export function panelsOf({ show }: { show: readonly (Panel | Detail)[] }): Panel[] {
  return show.filter(isPanel).slice(0, maxPanels);
}

/** What is wrong with a story's marks, by line, from 1. */
export function markProblems(source: string): { line: number; message: string }[] {
  const problems: { line: number; message: string }[] = [];
  let marks: Marks = {};
  let line = 1;
  let markLine = 1;
  const report = (messages: string[]) => problems.push(...messages.map((message) => ({ line: markLine, message })));
  for (const token of Lexer.lex(source)) {
    if (token.type === "heading") {
      report(conflictsIn(marks));
      marks = {};
    } else if (isComment(token)) {
      markLine = line;
      report(readMark(marks, token.raw));
    }
    line += token.raw.split("\n").length - 1;
  }
  report(conflictsIn(marks));
  return problems;
}

function read({ title, prose: source, commands = [], copied }: StoryStep): Step {
  const marks: Marks = {};
  let prose = "";
  let question: Step["question"];
  for (const token of Lexer.lex(source)) {
    if (isComment(token)) readMark(marks, token.raw);
    else if (question) question.explanation += token.raw;
    else if (isQuestion(token)) {
      const options = token.items.map(({ text, checked }) => ({ text, right: checked === true }));
      question = { options, explanation: "" };
    } else prose += token.raw;
  }
  const subject = marks.subject ?? defaultSubject(marks, commands);
  const show = marks.subject || marks.show ? shownBy(marks) : defaultPanels(marks, commands);
  return { ...marks, title, prose, commands, copied, question, subject, show };
}

function defaultSubject({ focus }: Marks, commands: string[]): Subject {
  const subject = subjectOfCommands(commands);
  if (focus?.member) {
    addItem(subject, focus.member);
    // The panel "member" shows the first.
    subject.members = [...new Set([focus.member, ...subject.members])];
  }
  return subject;
}

/** A step with no `subject` and no `show` gets the panel of its `focus`, or else the logs if it writes. */
function defaultPanels({ focus }: Marks, commands: string[]): Panel[] {
  const view: View | undefined = focus?.view;
  if (view === "inspector") return [focus?.member ? "member" : "keys"];
  if (view) return isPanel(view) ? [view] : [];
  return writesKeys(commands) ? ["logs"] : [];
}

function isComment(token: Token): boolean {
  return token.type === "html" && token.raw.trimStart().startsWith("<!--");
}

function isQuestion(token: Token): token is Tokens.List {
  const items = token.type === "list" ? (token as Tokens.List).items : [];
  return items.length > 1 && items.every(({ task }) => task) && items.some(({ checked }) => checked);
}

/** A file with no headings still reads a step at a time. */
function stepPerCommand({ steps: [whole] }: Story): Step[] {
  const commands = whole?.commands ?? [];
  const setUp = countSetUp(commands);
  return [
    read({
      title: "",
      prose: commands.some(loadsInputs) ? aboutInputs : (whole?.prose ?? ""),
      commands: commands.slice(0, setUp),
    }),
    ...commands.slice(setUp).map((command, offset) => {
      const output = whole?.copied?.[setUp + offset];
      const title = titleOf(command, commands[setUp + offset - 1]);
      return read({ title, prose: "", commands: [command], copied: output ? [output] : undefined });
    }),
  ];
}

const aboutInputs =
  "`raftarium up` saved this run, and it replays with no program present. **Run all** plays it. **Events** then tells what each connection asked, and what it was told.";

function loadsInputs(command: string): boolean {
  return command.startsWith("sim inputs <<");
}

function titleOf(command: string, previous = ""): string {
  if (loadsInputs(command)) return "Load what the programs did";
  const [, seconds] = /^sleep ([\d.]+)$/.exec(command) ?? [];
  return seconds && loadsInputs(previous) ? `Replay it, for ${seconds} s` : asCode(command);
}

/** How many of a file's first commands only set the stage. */
export function countSetUp(commands: string[]): number {
  const firstOther = commands.findIndex((command) => !/^sim (cluster|seed|bug) /.test(command));
  return firstOther < 0 ? commands.length : firstOther;
}

/** Titles are Markdown, and a command may hold backticks of its own. */
export function asCode(command: string): string {
  const [line = ""] = command.split("\n");
  const fence = "`".repeat(1 + Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length)));
  return `${fence} ${line} ${fence}`;
}
