import type { JSX } from "preact";
import { useEffect, useRef } from "preact/hooks";
import type { App } from "../../session/app";
import type { Reading } from "../../session/reading";
import { InlineMarkdown, Markdown } from "./markdown";
import "./story.css";

export function StoryPanel({ app, reading }: { app: App; reading: Reading }): JSX.Element {
  const { story, steps } = reading;
  const [current, last] = [reading.current.value, steps.length - 1];
  const scroller = useRef<HTMLDivElement>(null);
  const goTo = (step: number, instantly = false): void => {
    reading.player.selection.value = undefined;
    void reading.goTo(step, instantly);
  };
  useEffect(() => {
    const step = scroller.current?.querySelectorAll<HTMLElement>(".step")[current - 1];
    if (!scroller.current || !step) return;
    const hidden = step.offsetTop + step.offsetHeight - scroller.current.clientHeight + 16;
    scroller.current.scrollTop = Math.min(step.offsetTop - 8, Math.max(scroller.current.scrollTop, hidden));
  }, [current]);

  return (
    <section class="side story" aria-label="Story">
      <div class="story-text" ref={scroller}>
        <h1>
          <InlineMarkdown text={story.title} />
        </h1>
        <div class="introduction">
          <Markdown text={steps[0]?.prose ?? ""} />
        </div>
        <ol class="steps">
          {steps.slice(1).map(({ title, prose }, offset) => {
            const number = offset + 1;
            return (
              <li key={number} class={number === current ? "step current" : "step"}>
                <button type="button" aria-current={number === current && "step"} onClick={() => goTo(number)}>
                  <span class="bead">{number < current ? "✓" : number}</span>
                  <span>
                    <InlineMarkdown text={title} />
                  </span>
                </button>
                {number === current && <Markdown text={prose} />}
              </li>
            );
          })}
        </ol>
        {reading.player.touched.value && (
          <p class="digest">
            You have changed this run, so it may not go as the story says.{" "}
            <button type="button" onClick={() => void app.openStory(story)}>
              Start again
            </button>
          </p>
        )}
        {reading.digest.value && (
          <p class="digest">
            Digest of this run: <code>{reading.digest.value}</code>
          </p>
        )}
      </div>
      <div class="story-buttons">
        <button type="button" disabled={current === 0} onClick={() => goTo(current - 1)}>
          ← Back
        </button>
        {current < last ? (
          <>
            <button type="button" class="primary" onClick={() => goTo(current + 1)}>
              Next →
            </button>
            <button type="button" onClick={() => goTo(last, true)}>
              Run all
            </button>
          </>
        ) : (
          <button type="button" onClick={() => void app.openStory(story)}>
            Start over
          </button>
        )}
      </div>
    </section>
  );
}
