import type { JSX } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { Reading } from "../../session/reading";
import { useSize } from "../shared/use-size";
import { InlineMarkdown, Markdown } from "./markdown";
import { ChangedNote, FailureSummary, Mismatches, ReaderNotes, ReportView } from "./outcome";
import { Question } from "./question";
import { Resume } from "./resume";
import "./story.css";
import { useKeptFocus } from "./use-kept-focus";

interface StoryProps {
  reading: Reading;
  onRestart: () => void;
}

export function StoryPanel({ reading, onRestart }: StoryProps): JSX.Element {
  const { story, steps, player } = reading;
  const [current, asking, changed] = [reading.current.value, reading.asking.value, !player.onFirstBranch];
  const [scroller, { height }] = useSize<HTMLDivElement>();
  const panel = useKeptFocus();
  useLayoutEffect(() => scrollToCurrent(scroller.current), [current, asking, height]);
  const differing = new Set(changed ? [] : reading.mismatches.value.map(({ step }) => step));
  const firstSkipped = changed ? steps.length : reading.firstSkipped.value;
  const isChangedHere = reading.isChangedAt(current);
  // The titles of later steps would give a question's answer away.
  const listed = steps.slice(1, asking ? current + 1 : undefined);

  return (
    <section class={current === 0 ? "side story opening" : "side story"} aria-label="Story" ref={panel}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div class="story-text" ref={scroller} tabIndex={0}>
        <h1>
          <InlineMarkdown text={story.title} />
        </h1>
        <div class="introduction">
          <Markdown text={steps[0]?.prose ?? ""} />
          <ReaderNotes story={story} />
          {!changed && <Mismatches reading={reading} step={0} />}
        </div>
        <ol class="steps">
          {listed.map(({ title, prose, question }, offset) => {
            const number = offset + 1;
            const isSkipped = number >= firstSkipped;
            const passed = number < current ? "✓" : number;
            return (
              <li
                key={number}
                class={number === current ? "step current" : "step"}
                aria-live="polite"
                aria-relevant="additions"
              >
                <button
                  type="button"
                  aria-current={number === current && "step"}
                  onClick={() => void reading.goTo(number)}
                >
                  <span class={differing.has(number) ? "bead odd" : "bead"}>
                    {differing.has(number) ? "≠" : isSkipped ? "–" : passed}
                  </span>
                  <span>
                    <InlineMarkdown text={title} />
                    {isSkipped && <small class="skipped"> not run: the script had ended</small>}
                  </span>
                </button>
                {number === current && (
                  <div class={question && !asking && !isChangedHere ? "step-body answered" : "step-body"}>
                    {isChangedHere && <ChangedNote reading={reading} />}
                    <Markdown text={prose} />
                    {question && <Question reading={reading} question={question} />}
                    {!changed && <Mismatches reading={reading} step={number} />}
                    {reading.isAtOutcome && <ReportView reading={reading} part="blocks" />}
                  </div>
                )}
              </li>
            );
          })}
        </ol>
        {reading.digest.value && !changed && (
          <p class="digest">
            Digest of this run: <code>{reading.digest.value}</code>
          </p>
        )}
      </div>
      {!changed && <FailureSummary reading={reading} />}
      {changed ? <Resume reading={reading} /> : <Turns reading={reading} onRestart={onRestart} />}
    </section>
  );
}

export function scrollToCurrent(scroller: HTMLElement | null): void {
  if (!scroller) return;
  const step = scroller.querySelector<HTMLElement>(".step.current");
  const hidden = step ? step.offsetTop + step.offsetHeight - scroller.clientHeight + 16 : 0;
  scroller.scrollTop = step ? Math.min(step.offsetTop - 8, Math.max(scroller.scrollTop, hidden)) : 0;
}

function Turns({ reading, onRestart }: StoryProps): JSX.Element {
  const [current, asking] = [reading.current.value, reading.asking.value];
  const ended = current === reading.last && !asking;
  return (
    <div class="story-buttons">
      <button type="button" disabled={current === 0} onClick={() => void reading.turn(-1)}>
        ← Back
      </button>
      <button
        type="button"
        class={ended || asking ? undefined : "primary"}
        onClick={() => void (ended ? onRestart() : reading.turn(1))}
      >
        {ended ? "Start over" : asking ? "Reveal" : "Next →"}
      </button>
      {!ended && (
        <button type="button" onClick={() => void reading.goTo(reading.last, { instantly: true })}>
          Run all
        </button>
      )}
    </div>
  );
}
