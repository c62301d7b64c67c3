// What `raftarium run` would say about the file on show: where it fails, and which of its blocks were not played.
import type { JSX } from "preact";
import type { Story } from "../../generated/protocol";
import type { Reading } from "../../session/reading";
import { lazy } from "../shared/lazy";

/** What came of a bug report: of all its blocks, or of one step's. */
export const ReportView = lazy(async () => (await import("../report/report")).ReportView);

export function Mismatches({ reading, step }: { reading: Reading; step: number }): JSX.Element {
  if (reading.story.report) return <ReportView reading={reading} part={step === reading.last ? "summary" : step} />;
  const found = reading.mismatches.value.filter((mismatch) => mismatch.step === step);
  return (
    <>
      {found.map(({ line, diff, cause }) => (
        <div key={`${line} ${cause}`} class="aside mismatch">
          {diff ? (
            <>
              The command on line {line} did not print what the file expects (- expected, + actual):
              <pre>{diff}</pre>
              {cause && <p>Note: {cause}</p>}
            </>
          ) : (
            `The script fails on line ${line}: ${cause}`
          )}
        </div>
      ))}
    </>
  );
}

/** Stays in sight, since the step that failed may have scrolled away. */
export function FailureSummary({ reading }: { reading: Reading }): JSX.Element | null {
  if (reading.story.report) return reading.isAtOutcome ? null : <ReportView reading={reading} part="link" />;
  const [first, ...others] = reading.mismatches.value;
  if (!first) return null;
  return (
    <p class="failure-summary" role="status">
      <span>
        ≠ This file fails on line {first.line}
        {others.length > 0 && `, and in ${others.length} more ${others.length === 1 ? "place" : "places"}`}.
      </span>
      {reading.current.value !== first.step && (
        <button type="button" onClick={() => void reading.goTo(first.step, { instantly: true })}>
          Show why
        </button>
      )}
    </p>
  );
}

/** For a step that the reader's changes came before. */
export function ChangedNote({ reading }: { reading: Reading }): JSX.Element {
  const hidesAnswer = reading.steps[reading.current.value]?.question && !reading.asking.value;
  return (
    <p class="aside changed-note">
      Written for the story’s own run. Yours may go another way{hidesAnswer ? ", so see it for the answer" : ""}.
    </p>
  );
}

/** A report's notes are in its outcome. */
export function ReaderNotes({ story: { notes = [], report } }: { story: Story }): JSX.Element | null {
  if (notes.length === 0 || report) return null;
  return (
    <details class="aside reader-notes" open={notes.length <= 2}>
      <summary>{notes.length === 1 ? "A note" : `${notes.length} notes`} on how this file was read</summary>
      <ul>
        {notes.map(({ line, text }) => (
          <li key={line}>
            Line {line}: {text}
          </li>
        ))}
      </ul>
    </details>
  );
}
