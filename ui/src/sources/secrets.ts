// Keeps passwords that were typed at prompts out of all that is stored. The engine says which lines its prompts have
// read, and what stands in for them. A line that nothing has read yet may still be one.
import type { Typing } from "../generated/protocol";
import type { Action, Input } from "./source";

/**
 * No prompt for a password comes without one of these: `user add` or `user passwd`, which may be cut short, and
 * --user, --dest-user or ETCDCTL_USER. A function or a variable can put off its effect to any later command.
 */
const leadsToPrompt = /(?<![\w/])user(?![\w/:])|_USER\b|\b(?:use|us|u)\s+(?:-|a(?:dd?)?\b|p[aswd]*\b)/;

export const nothingTyped: Typing = { latest: 0 };

/** The engine's name for the input at an index. */
export const idOf = (index: number): number => index + 1;

/** Splits a text as the engine does. */
function linesOf(text: string): string[] {
  return text.replace(/^\ufeff/, "").split(/\r\n|\r|\n/);
}

/** Whether any of these actions may make a later command ask for a password. */
export function mayAskForPassword(actions: readonly Action[]): boolean {
  return actions.some((action) =>
    ("commands" in action ? action.commands : "text" in action ? [action.text] : []).some((text) =>
      leadsToPrompt.test(text),
    ),
  );
}

/** Whether a prompt could read some of a text typed after some actions. An idle terminal runs its first line. */
export function mayHoldPassword(text: string, before: readonly Action[], isIdle: boolean): boolean {
  const lines = linesOf(text.trimEnd());
  if (isIdle && lines.length === 1) return false;
  return mayAskForPassword(before) || lines.slice(0, -1).some((line) => leadsToPrompt.test(line));
}

/** Marks the lines that prompts have read, so that no other branch runs them. It returns `inputs` if none is new. */
export function withPasswordsMarked(inputs: readonly Input[], { redactions = [] }: Typing): readonly Input[] {
  let marked = inputs;
  for (const { id, standIns = [] } of redactions) {
    const input = marked[id - 1];
    if (input?.op !== "type") continue;
    const hidden = new Set([...(input.hidden ?? []), ...standIns.map(({ line }) => line)]);
    if (hidden.size > (input.hidden?.length ?? 0)) marked = marked.with(id - 1, { ...input, hidden: [...hidden] });
  }
  return marked;
}

/**
 * The actions of a run as they may be stored, by their index. A password has its stand-in. Once a prompt is possible,
 * lines that have not been read are left out, and an action with no other line is undefined.
 */
export function conceal<Given extends Action>(actions: readonly Given[], typing: Typing): (Given | undefined)[] {
  const redactions = new Map(typing.redactions?.map((redaction) => [redaction.id, redaction]));
  let mayAsk = false;
  return actions.map((action, index) => {
    if (action.op === "program" && action.isRaw) return undefined;
    if (action.op !== "type") {
      mayAsk ||= mayAskForPassword([action]);
      return action;
    }
    const lines = linesOf(action.text);
    const { read = idOf(index) > typing.latest ? 0 : lines.length, standIns = [] } = redactions.get(idOf(index)) ?? {};
    const replacements = new Map([
      ...(action.hidden ?? []).map((line) => [line, ""] as const),
      ...standIns.map(({ line, text }) => [line, text] as const),
    ]);
    const kept: string[] = [];
    for (const [number, line] of lines.entries()) {
      if (number >= read && mayAsk) break;
      kept.push(replacements.get(number) ?? line);
      mayAsk ||= leadsToPrompt.test(kept.at(-1) ?? "");
    }
    if (kept.length === 0) return undefined;
    const text = kept.join("\n");
    if (replacements.size > 0) return { ...action, text, standIns: true };
    return kept.length < lines.length ? { ...action, text } : action;
  });
}
