import type { Detail, Panel, Subject } from "../session/steps";

/** What a piece of prose points at: a member, an entry by its index, or a write as the logs word it. */
export type Mention = { member: string } | { entry: number } | { code: string };

/** What a story's step asks of the views. Under a framing they draw larger and plainer, around its subject. */
export interface Framing {
  subject: Subject;
  /** The panels and details that the step names. */
  show: readonly (Panel | Detail)[];
  /** When the step began. The requests and messages of the step are those sent after this. */
  start: number;
  /** The step's point. It is absent where it may not hold: before the step has played, or on a changed branch. */
  caption?: string;
  /** What the reader is pointing at in the prose. */
  lit?: Mention;
}

/** Whether a view draws a detail. Without a framing, as in the console, it draws them all. */
export function shows(framing: Framing | undefined, detail: Exclude<Detail, "no-terms">): boolean {
  if (!framing) return true;
  return detail === "terms" ? !framing.show.includes("no-terms") : framing.show.includes(detail);
}

export function lightsMember(framing: Framing | undefined, name: string): boolean {
  return framing?.lit !== undefined && "member" in framing.lit && framing.lit.member === name;
}

export function lightsEntry(framing: Framing | undefined, index: number): boolean {
  return framing?.lit !== undefined && "entry" in framing.lit && framing.lit.entry === index;
}

/** Whether the prose points at code that is one of these wordings. */
export function lightsCode(framing: Framing | undefined, wordings: readonly string[]): boolean {
  return framing?.lit !== undefined && "code" in framing.lit && wordings.includes(framing.lit.code);
}
