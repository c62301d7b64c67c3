import type { MessageEvent, Rule } from "../../generated/protocol";
import { isTermNotice } from "../../state/tell-messages";
import { clip, count as counted } from "../../state/words";
import { exactTime } from "./address";

export function span({ index = 0, count = 0 }: MessageEvent): string {
  return count > 1 ? `entries ${index - count + 1}–${index}` : `entry ${index}`;
}

/** The few words that fit on a message in the picture. */
export function labelOf(message: MessageEvent): string {
  const { kind, answer, refused, why = "", index = 0 } = message;
  if (refused) return "✕ no";
  if (isTermNotice(message)) return `term ${message.term}`;
  if (kind === "forward") return answer ? "answer" : clip(why, 14);
  if (answer && kind === "read") return `wait for ${index}`;
  if (answer) return kind === "append" ? `✓ has ${index}` : kind.endsWith("vote") ? "✓ yes" : "✓";
  const labels: Partial<Record<MessageEvent["kind"], string>> = {
    append: span(message),
    commit: `commit ${index}`,
    snapshot: `snapshot to ${index}`,
    "pre-vote": "pre-vote?",
    vote: "vote?",
    read: "read index?",
    confirm: "still leader?",
    transfer: "take over",
  };
  return labels[kind] ?? kind;
}

/** What a rule does, as in "holds 2 append messages". */
export function ruleInWords({ action, types, index, sent, after, count }: Rule): string {
  const messages = `${types ? `${types.join(", ")} ` : ""}message`;
  const which = sent
    ? `the ${messages} sent at ${exactTime(sent)} s`
    : count
      ? counted(count, messages)
      : `all ${messages}s`;
  return `${action}s ${which}${index ? ` for entry ${index}` : ""}${after ? `, after ${after} more` : ""}`;
}
