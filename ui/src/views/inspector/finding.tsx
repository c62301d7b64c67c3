import type { JSX } from "preact";
import type { FindingEvent } from "../../generated/protocol";
import { capitalised, headlineOf } from "../../state/words";

export function Finding({ finding: { check, text, repaired } }: { finding: FindingEvent }): JSX.Element {
  const sentence = !repaired && /^(after|the|lease) /.test(text) ? capitalised(text) : text;
  return (
    <div class={repaired ? "callout repaired" : "callout"}>
      <h3>
        {repaired ? "Repaired: " : "✕ "}
        {headlineOf(check)}
      </h3>
      <p>
        {repaired && "Before the repair: "}
        {sentence.split(/`([^`]+)`/).map((part, at) => (at % 2 ? <code key={at}>{part}</code> : part))}.
      </p>
    </div>
  );
}
