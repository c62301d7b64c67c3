import type { ComponentChildren, JSX } from "preact";
import { useState } from "preact/hooks";
import { pixels } from "../shared/pixels";
import { useSize } from "../shared/use-size";

const rowsShown = 12;
/** So much scrolling passes one row. */
const pitch = 28;
/** Firefox draws no element taller than 17 million pixels. Past this length, rows go by faster. */
const longestTravel = 8_000_000;

interface RowWindowProps {
  label: string;
  rows: number;
  children: (from: number, to: number) => ComponentChildren;
}

/** Scrolls a table of any length by drawing only a few of its rows, which may be of any height. */
export function RowWindow({ label, rows, children }: RowWindowProps): JSX.Element {
  const [frame, { height }] = useSize<HTMLDivElement>();
  const [scrolled, setScrolled] = useState(0);
  const hidden = Math.max(rows - rowsShown, 0);
  const travel = Math.min(hidden * pitch, longestTravel);
  const from = Math.min(Math.max(Math.round((scrolled / (travel || 1)) * hidden), 0), hidden);
  const to = Math.min(from + rowsShown, rows);
  return (
    <>
      <section
        class="row-window"
        aria-label={label}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
        tabIndex={0}
        style={pixels({ height })}
        onScroll={({ currentTarget }) => setScrolled(currentTarget.scrollTop)}
      >
        <div style={pixels({ height: height + travel })}>
          <div class="row-window-rows" ref={frame}>
            {children(from, to)}
          </div>
        </div>
      </section>
      <p class="footnote">
        Rows {from + 1} to {to} of {rows}. Scroll the table for the others.
      </p>
    </>
  );
}
