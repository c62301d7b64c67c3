import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Cell, Comparison, Difference } from "../../session/comparison";
import type { Reading } from "../../session/reading";
import { listOf } from "../../state/words";
import { Verdict } from "../header/verdict";
import { Logs } from "../logs/logs";
import { InlineMarkdown, Markdown } from "../story/markdown";
import { scrollToCurrent } from "../story/story";
import { useKeptFocus } from "../story/use-kept-focus";
import { Track } from "../timeline/track";
import { Topology } from "../topology/topology";
import "./compare.css";

const sideNames = ["As it happened", "Fixed"];

export function SideBySide({ comparison }: { comparison: Comparison }): JSX.Element {
  const { sides, first } = comparison;
  const [rows, current] = [comparison.rows.value, comparison.current.value];
  const scroller = useRef<HTMLDivElement>(null);
  const panel = useKeptFocus();
  useLayoutEffect(() => scrollToCurrent(scroller.current), [current]);
  const titleOf = (cells: Cell[]): string => {
    const side = cells.findIndex(({ waits }) => !waits);
    return sides[side]?.reading.steps[cells[side]?.step ?? 0]?.title || "The set-up";
  };
  const go = (row: number) => (): void => void comparison.goTo(row);

  return (
    <main class="compare">
      <section class="side story" aria-label="Story" ref={panel}>
        <div class="story-text" ref={scroller}>
          <h1>
            <InlineMarkdown text={sides[0].reading.story.title} />
          </h1>
          <p class="introduction">The incident and its fixed twin, a step at a time. Lines that differ are marked.</p>
          <ol class="steps">
            {rows.map((cells, row) => (
              <li key={row} class={row === current ? "step current" : "step"}>
                <button type="button" aria-current={row === current && "step"} onClick={go(row)}>
                  <span class={row === first?.row ? "bead odd" : "bead"}>{row === first?.row ? "≠" : row}</span>
                  <span>
                    <InlineMarkdown text={titleOf(cells)} />
                  </span>
                </button>
                {row === first?.row && (
                  <p class="aside mismatch step-body">
                    <strong>First difference.</strong> {explain(first, cells)}
                  </p>
                )}
              </li>
            ))}
          </ol>
        </div>
        <div class="story-buttons">
          <button type="button" disabled={current === 0} onClick={go(current - 1)}>
            ← Back
          </button>
          <button type="button" class="primary" disabled={current === rows.length - 1} onClick={go(current + 1)}>
            Next →
          </button>
        </div>
      </section>
      {rows[current]?.map((cell, side) => {
        const reading = sides[side]?.reading;
        return reading && <Side key={side} name={sideNames[side] ?? ""} reading={reading} cell={cell} />;
      })}
    </main>
  );
}

function explain({ what }: Difference, cells: Cell[]): string {
  if (what === "command") return "The commands differ here.";
  if (what === "output") return "The same command prints something else.";
  return cells
    .map(
      ({ broken }, side) => `${sideNames[side]}: ${listOf([...new Set(broken)]).toLowerCase() || "all checks hold"}.`,
    )
    .join(" ");
}

function Side({ name, reading, cell }: { name: string; reading: Reading; cell: Cell }): JSX.Element {
  const { player } = reading;
  const step = reading.steps[cell.step];
  const transcript = useRef<HTMLPreElement>(null);
  useLayoutEffect(() => {
    const [frame, line] = [transcript.current, transcript.current?.querySelector<HTMLElement>(".differs-line")];
    if (frame) frame.scrollTop = line ? line.offsetTop - 26 : frame.scrollHeight;
  }, [cell]);
  return (
    <section class="compared" aria-label={name}>
      <div class="compared-heading">
        <h2>{name}</h2>
        <Verdict player={player} />
      </div>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div class="card compared-prose" tabIndex={0}>
        <h3>{cell.waits ? "No such step here" : <InlineMarkdown text={step?.title || reading.story.title} />}</h3>
        <Markdown text={cell.waits ? "This run waits where it was." : (step?.prose ?? "")} />
      </div>
      <Topology player={player} label={`Topology, ${name.toLowerCase()}`} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: as above */}
      <pre class="card compared-lines" data-theme="dark" ref={transcript} tabIndex={0}>
        {cell.lines.map(({ text, command, differs }, index) => (
          <span key={index} class={`${command ? "typed" : ""} ${differs ? "differs-line" : ""}`}>
            <span class="gutter">{differs ? "≠" : " "}</span>
            {text}
          </span>
        ))}
      </pre>
      <Logs player={player} label={`Raft logs, ${name.toLowerCase()}`} />
      <Track player={player} />
    </section>
  );
}
