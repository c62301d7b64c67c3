import { addItem, emptySubject, type Subject } from "./subject";

export const views = ["topology", "logs", "terminal", "events", "messages", "clients", "inspector"] as const;
export type View = (typeof views)[number];

export const panels = [
  "logs",
  "keys",
  "entry",
  "member",
  "database",
  "messages",
  "clients",
  "events",
  "watchers",
  "leases",
  "locks",
  "replicator",
] as const;
export type Panel = (typeof panels)[number];

export const details = ["progress", "revisions", "hashes", "legend", "timers", "terms", "no-terms"] as const;
export type Detail = (typeof details)[number];

const parts = ["hint", "solution", "goal"] as const;

/** How many panels fit beside the picture. */
export const maxPanels = 2;

/** What the HTML comments of one step ask of the page. */
export interface Marks {
  focus?: { view: View; member?: string };
  /** From this step on, the topology draws only these. */
  clusters?: string[];
  /** What the step is in a drill. */
  part?: (typeof parts)[number];
  subject?: Subject;
  show?: (Panel | Detail)[];
  /** The step's point, in one sentence. */
  caption?: string;
  /** Side by side, the steps of an incident and its twin that have the same name stand together. */
  pair?: string;
  /** The step is the incident's cause. */
  cause?: boolean;
}

export function isPanel(name: string): name is Panel {
  return panels.some((panel) => panel === name);
}

function isDetail(name: string): name is Detail {
  return details.some((detail) => detail === name);
}

/** The panels and details that marks ask for, starting with the panels that the subject brings on. */
export function shownBy({ subject, show = [] }: Marks): (Panel | Detail)[] {
  const broughtOn: Panel[] = [];
  // The panel “entry” draws a single entry itself.
  const isDrawn = show.includes("entry") && subject?.entries?.from === subject?.entries?.to;
  if (subject?.entries && !isDrawn) broughtOn.push("logs");
  if (subject?.keys.length) broughtOn.push("keys");
  if (subject?.locks.length || subject?.sessions.length) broughtOn.push("locks");
  return [...new Set([...broughtOn, ...show])];
}

/** Adds what one HTML comment says to a step's marks, and returns what is wrong with it. Any other comment is fine. */
export function readMark(marks: Marks, comment: string): string[] {
  const [, name = "", colon, written = ""] = /^\s*<!--\s*([a-z]+)(:?)(.*?)-->/s.exec(comment) ?? [];
  const value = written.trim().replace(/\s+/g, " ");
  if (!colon) {
    if (value) return [];
    marks.part ??= parts.find((part) => part === name);
    if (name === "cause") marks.cause = true;
    return [];
  }
  switch (name) {
    case "focus":
      return readFocus(marks, value);
    case "clusters":
      marks.clusters ??= value.match(/[^\s,]+/g) ?? undefined;
      return [];
    case "subject":
      return readSubject(marks, value);
    case "show":
      return readShow(marks, value);
    case "caption":
    case "pair":
      if (!value) return [`“${name}:” needs text after it.`];
      if (marks[name]) return [`This step already has a ${name}.`];
      marks[name] = value;
      return [];
    default:
      return [];
  }
}

function readFocus(marks: Marks, value: string): string[] {
  const [name = "", member] = value.split(" ");
  const view = views.find((known) => known === name);
  if (!view) return [`No view is named “${name}”. There are: ${views.join(", ")}.`];
  marks.focus = { view, member };
  return [];
}

function readSubject(marks: Marks, value: string): string[] {
  const subject = marks.subject ?? emptySubject();
  marks.subject = subject;
  return value.split(",").flatMap((item) => addItem(subject, item) ?? []);
}

function readShow(marks: Marks, value: string): string[] {
  const problems: string[] = [];
  marks.show ??= [];
  for (const name of value.match(/[^\s,]+/g) ?? []) {
    if (isPanel(name) || isDetail(name)) marks.show.push(name);
    else problems.push(`Nothing to show is named “${name}”. There are: ${[...panels, ...details].join(", ")}.`);
  }
  return problems;
}

/** What is wrong with a step's marks taken together. */
export function conflictsIn(marks: Marks): string[] {
  const shown = shownBy(marks).filter(isPanel);
  const problems: string[] = [];
  if (shown.length > maxPanels) {
    problems.push(`This step has the panels ${shown.join(", ")}. Only the first ${maxPanels} are shown.`);
  }
  if (shown.includes("entry") && !marks.subject?.entries) {
    problems.push("The panel “entry” needs an entry in the step's subject, such as “entry 15”.");
  }
  for (const panel of ["member", "database"] as const) {
    if (shown.includes(panel) && !marks.subject?.members.length) {
      problems.push(`The panel “${panel}” needs a member in the step's subject, such as “m1”.`);
    }
  }
  return problems;
}
