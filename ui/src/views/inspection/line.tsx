import type { JSX } from "preact";
import type { EvidenceEvent } from "../../generated/protocol";
import type { InspectionWorkspace } from "../../session/inspection/workspace";
import { fullPlaceOf } from "../../state/tell-logged";
import { duration } from "../../state/words";
import { amount } from "./figures";

const unquoted: Record<string, string> = {
  silent:
    "Its last line before the silence is known only by number. It may have been killed, paused or cut off, or lines may be missing.",
  resumed: "Its first line after the silence is known only by number.",
};

/** The text of an event's line. The lines at the two ends of a silence are known only by their numbers. */
export function Quote({ event: { text, kind } }: { event: EvidenceEvent }): JSX.Element {
  return text ? <pre class="quote">{text}</pre> : <p class="quote-note muted">{unquoted[kind]}</p>;
}

/** An event, and the line that proves it. */
export function Line({ workspace, event }: { workspace: InspectionWorkspace; event: EvidenceEvent }): JSX.Element {
  const { report, values } = workspace.document;
  const { time, logged, count = 1, until = time } = event;
  const clock = (at: number): string => workspace.source.timeOfDay(at - report.start);
  const silence = report.clusters
    .flatMap(({ silences }) => silences)
    .find((each) => report.events[each.event] === event);
  const witness = silence && report.events[silence.witness];
  return (
    <div class="inspector-part">
      <p class="eyebrow">
        Log line · <code>{fullPlaceOf(report, event)}</code> · {clock(silence?.from ?? time)}
      </p>
      <h2>{event.says}</h2>
      <Quote event={event} />
      {witness && (
        <>
          <h3 class="eyebrow">
            First missed by {witness.member} · <code>{fullPlaceOf(report, witness)}</code>
          </h3>
          <Quote event={witness} />
        </>
      )}
      {count > 1 && (
        <p class="footnote">
          It is the first of {amount(count, "line")} like it, up to {clock(until)}.
        </p>
      )}
      {logged !== undefined && !silence && (
        <p class="callout repaired">
          The line itself says {clock(logged)}. It is placed {duration(Math.abs(time - logged))}{" "}
          {time > logged ? "later" : "earlier"}, so that causes come before their effects.
        </p>
      )}
      {event.coarse && <p class="footnote">Its time is known only to the second, or from the lines round it.</p>}
      {!values && (witness ?? event).text.includes("…") && (
        <p class="footnote">“…” stands for what could hold a value or a secret.</p>
      )}
    </div>
  );
}
