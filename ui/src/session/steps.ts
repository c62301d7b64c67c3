import { Lexer, type Token, type Tokens } from "marked";
import type { Story, StoryStep } from "../generated/protocol";

export const views = ["topology", "logs", "terminal", "events", "messages", "clients", "inspector"] as const;
export type View = (typeof views)[number];
const parts = ["hint", "solution", "goal"] as const;

/** A story's step, with what its Markdown asks of the page. */
export interface Step {
  title: string;
  /** With a question, only what comes before its options. */
  prose: string;
  commands: string[];
  focus?: { view: View; member?: string };
  /** From this step on, the topology draws only these. */
  clusters?: string[];
  question?: { options: { text: string; right: boolean }[]; explanation: string };
  /** What it is in a drill. */
  part?: (typeof parts)[number];
}

const focusPattern = /^\s*<!--\s*focus:\s*(\S*?)(?:\s+(\S+?))?\s*-->\s*$/;

export function stepsOf(story: Story): Step[] {
  return story.steps.length > 1 ? story.steps.map(read) : stepPerCommand(story);
}

/** The step of each command, in the order of the file. */
export function stepOfEachCommand(steps: Step[]): number[] {
  return steps.flatMap(({ commands }, step) => commands.map(() => step));
}

/** The lines of a story, from 1, that ask for a view which there is not. */
export function unknownViews(source: string): { line: number; view: string }[] {
  return source.split("\n").flatMap((text, index) => {
    const view = focusPattern.exec(text)?.[1];
    return view === undefined || views.some((known) => known === view) ? [] : { line: index + 1, view };
  });
}

function read({ title, prose, commands = [] }: StoryStep): Step {
  const step: Step = { title, prose: "", commands };
  for (const token of Lexer.lex(prose)) {
    if (token.type === "html" && token.raw.trimStart().startsWith("<!--")) direct(step, token.raw);
    else if (step.question) step.question.explanation += token.raw;
    else if (isQuestion(token)) {
      const options = token.items.map(({ text, checked }) => ({ text, right: checked === true }));
      step.question = { options, explanation: "" };
    } else step.prose += token.raw;
  }
  return step;
}

function direct(step: Step, comment: string): void {
  const [, name, member] = focusPattern.exec(comment) ?? [];
  const view = views.find((known) => known === name);
  if (view) step.focus = { view, member };
  step.clusters ??= /^\s*<!--\s*clusters:(.*?)-->/.exec(comment)?.[1]?.match(/[^\s,]+/g) ?? undefined;
  step.part ??= parts.find((part) => comment.replace(/<!--|-->/g, "").trim() === part);
}

function isQuestion(token: Token): token is Tokens.List {
  const items = token.type === "list" ? (token as Tokens.List).items : [];
  return items.length > 1 && items.every(({ task }) => task) && items.some(({ checked }) => checked);
}

/** A file with no headings still reads a step at a time. */
function stepPerCommand({ steps: [whole] }: Story): Step[] {
  const commands = whole?.commands ?? [];
  const firstOther = commands.findIndex((command) => !/^sim (cluster|seed|bug) /.test(command));
  const setUp = firstOther < 0 ? commands.length : firstOther;
  return [
    read({ title: "", prose: whole?.prose ?? "", commands: commands.slice(0, setUp) }),
    ...commands.slice(setUp).map((command) => ({ title: asCode(command), prose: "", commands: [command] })),
  ];
}

/** Titles are Markdown, and a command may hold backticks of its own. */
function asCode(command: string): string {
  const [line = ""] = command.split("\n");
  const fence = "`".repeat(1 + Math.max(0, ...(line.match(/`+/g) ?? []).map((run) => run.length)));
  return `${fence} ${line} ${fence}`;
}
