// What came of a bug report: which of its blocks ran, which were skipped and why, and where our output differs.
import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { BlockOutcome, OutputDifference, ReportOutcome } from "../../generated/protocol";
import type { Reading } from "../../session/reading";
import { InlineMarkdown } from "../story/markdown";
import { type Cell, rowsOf } from "./rows";
import "./report.css";

/** A list shows this many blocks, and a table this many rows, until the reader asks for more. */
const shownAtFirst = 100;

const signs: Record<BlockOutcome["state"], string> = {
  agrees: "✓",
  differs: "≠",
  ran: "▸",
  partly: "½",
  skipped: "–",
  waiting: "…",
};

const meanings: Record<ReportOutcome["verdict"], string> = {
  differs: "Some of our output differs from the reporter’s.",
  incomplete: "No output differs, but not every step could be taken, so this neither confirms nor refutes the report.",
  ok: "Every block ran, and printed what the reporter saw.",
  ran: "Every command ran. Where the report shows output, ours is the same.",
};

interface ReportViewProps {
  reading: Reading;
  /** The counts, a line with the counts that leads to the last step, every block, or the blocks of a step. */
  part: "summary" | "link" | "blocks" | number;
}

export function ReportView({ reading, part }: ReportViewProps): JSX.Element | null {
  const outcome = reading.outcome.value;
  const blocks = outcome?.blocks ?? [];
  if (part === "summary") return <Summary reading={reading} />;
  if (!outcome) return null;
  if (part === "link") {
    return (
      <p class="failure-summary report-link">
        <span>{countsOf(outcome)}</span>
        <button type="button" onClick={() => void reading.goTo(reading.last, { instantly: true })}>
          Summary
        </button>
      </p>
    );
  }
  if (part !== "blocks") return <Blocks blocks={blocks.filter(({ step }) => step === part)} />;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <section class="report-blocks" aria-label="The report’s blocks" tabIndex={0}>
      {blocks.length === 0 && <p>No block of commands, code or output was found in this text.</p>}
      {[...new Set(blocks.map(({ step }) => step))].map((step) => (
        <Section key={step} reading={reading} step={step} blocks={blocks} />
      ))}
    </section>
  );
}

/** A line never breaks between a number and what it counts. */
function countsOf({ summary }: ReportOutcome): string {
  return summary.replaceAll(/(\d) /g, "$1\u00a0");
}

function Summary({ reading }: { reading: Reading }): JSX.Element {
  const outcome = reading.outcome.value;
  if (!outcome || outcome.blocks?.some(({ state }) => state === "waiting")) {
    // A run that was stored or paused on its way stays there.
    return (
      <div class="report-summary" role="status">
        <p>The report has not run to its end yet.</p>
        <button type="button" onClick={() => void reading.goTo(reading.last, { instantly: true })}>
          Run the rest
        </button>
      </div>
    );
  }
  const hasRun = outcome.blocks?.some(({ state }) => state !== "skipped");
  return (
    <div class="report-summary" role="status">
      <p class="report-counts">{countsOf(outcome)}</p>
      <p>{hasRun ? meanings[outcome.verdict] : "Nothing in this report can run here."}</p>
      {outcome.verdict === "differs" && (
        <button type="button" onClick={({ currentTarget }) => showFirstDifference(currentTarget)}>
          First difference
        </button>
      )}
      {outcome.assumed?.map((sentence) => (
        <p key={sentence} class="report-assumed">
          {sentence}.
        </p>
      ))}
    </div>
  );
}

function showFirstDifference(from: Element): void {
  from.closest(".story-layout, .story")?.querySelector('[data-state="differs"]')?.scrollIntoView({ block: "start" });
}

/** A heading, and the blocks under it. */
function Section({ reading, step, blocks }: { reading: Reading; step: number; blocks: BlockOutcome[] }): JSX.Element {
  const title = reading.steps[step]?.title || reading.story.title;
  return (
    <>
      <div class="report-heading">
        <h3>
          <InlineMarkdown text={title} />
        </h3>
        <button
          type="button"
          aria-label={`Go to ${title}`}
          onClick={() => void reading.goTo(step, { instantly: true })}
        >
          Go to step
        </button>
      </div>
      <Blocks blocks={blocks.filter((block) => block.step === step)} />
    </>
  );
}

function Blocks({ blocks }: { blocks: BlockOutcome[] }): JSX.Element | null {
  const [shown, more] = useFirstOf(blocks, "blocks");
  if (blocks.length === 0) return null;
  return (
    <>
      <ol class="report-list">
        {shown.map(({ line, label, state, verdict, notes = [], differences = [] }) => (
          <li key={line} data-state={state}>
            <span class="report-sign" aria-hidden="true">
              {signs[state]}
            </span>
            <div>
              <p class="report-verdict">
                <strong>Line {line}</strong> {verdict}
              </p>
              <code>{label}</code>
              {notes.map((note) => (
                <p key={note} class="report-note">
                  {note.charAt(0).toUpperCase() + note.slice(1)}.
                </p>
              ))}
            </div>
            {differences.map((difference) => (
              <SideBySide key={difference.line} difference={difference} />
            ))}
          </li>
        ))}
      </ol>
      {more}
    </>
  );
}

function SideBySide({ difference: { line, command, diff } }: { difference: OutputDifference }): JSX.Element {
  const [rows, more] = useFirstOf(rowsOf(diff), "lines");
  return (
    <div class="report-difference">
      <table>
        <caption>
          Line {line}: <code>{command}</code>
        </caption>
        <thead>
          <tr>
            <td />
            <th scope="col">The reporter’s</th>
            <th scope="col">Ours</th>
          </tr>
        </thead>
        <tbody>
          {rows.map(({ same, theirs, ours }, index) => (
            <tr key={index} class={same ? undefined : "unequal"}>
              <td>{!same && "≠"}</td>
              <Line cell={theirs} />
              <Line cell={ours} />
            </tr>
          ))}
        </tbody>
      </table>
      {more}
    </div>
  );
}

function Line({ cell }: { cell?: Cell }): JSX.Element {
  if (!cell) return <td class="report-absent">no line</td>;
  return (
    <td>
      {cell.before}
      {cell.own && <mark>{cell.own}</mark>}
      {cell.after}
    </td>
  );
}

/** The first items of a list that may be long, and a button for more of them. */
function useFirstOf<Item>(items: Item[], noun: string): [Item[], JSX.Element | false] {
  const [count, setCount] = useState(shownAtFirst);
  const button = count < items.length && (
    <button type="button" class="report-more" onClick={() => setCount(2 * count)}>
      Show more of the {items.length} {noun}
    </button>
  );
  return [items.slice(0, count), button];
}
