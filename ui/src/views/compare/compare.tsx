import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Cell, Comparison, Difference } from "../../session/comparison";
import { listOf } from "../../state/words";
import { InlineMarkdown } from "../story/markdown";
import { scrollToCurrent } from "../story/story";
import { useKeptFocus } from "../story/use-kept-focus";
import { Side } from "./side";
import "./compare.css";

const sideNames = ["As it happened", "Fixed"];

export function SideBySide({ comparison }: { comparison: Comparison }): JSX.Element {
  const current = comparison.current.value;
  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => scroller.current?.scrollTo(0, 0), [current]);
  return (
    <main class="compare">
      <Contents comparison={comparison} />
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div class="compared-sides" ref={scroller} tabIndex={0}>
        {comparison.rows.value[current]?.map((cell, side) => {
          const reading = comparison.sides[side]?.reading;
          return reading && <Side key={side} name={sideNames[side] ?? ""} reading={reading} cell={cell} />;
        })}
      </div>
    </main>
  );
}

/** The list of paired steps, with the buttons that turn them. */
function Contents({ comparison }: { comparison: Comparison }): JSX.Element {
  const { sides, first } = comparison;
  const rows = comparison.rows.value;
  const current = comparison.current.value;
  const scroller = useRef<HTMLDivElement>(null);
  const panel = useKeptFocus();
  useLayoutEffect(() => scrollToCurrent(scroller.current), [current]);
  const titleOf = (cells: Cell[]): string => {
    const side = cells.findIndex(({ waits }) => !waits);
    return sides[side]?.reading.steps[cells[side]?.step ?? 0]?.title || "The set-up";
  };
  const go = (row: number) => (): void => void comparison.goTo(row);
  return (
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
                  {cells[0].waits && <span class="one-sided"> Only when fixed</span>}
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
        {first && (
          <button type="button" class="to-difference" onClick={go(first.row)}>
            ≠ First difference
          </button>
        )}
      </div>
    </section>
  );
}

function explain({ what }: Difference, cells: Cell[]): string {
  if (what === "cause") return "This is the cause.";
  if (what === "command") return "The commands differ here.";
  if (what === "output") return "The same command prints something else.";
  const findings = cells.map(({ broken }) => listOf([...new Set(broken)]).toLowerCase() || "no check is broken");
  return findings.map((text, side) => `${sideNames[side]}: ${text}.`).join(" ");
}
