import type { JSX } from "preact";
import type { Drill } from "../../session/drill";
import type { Reading } from "../../session/reading";
import { InlineMarkdown, Markdown } from "./markdown";
import "./story.css";
import { useKeptFocus } from "./use-kept-focus";

export function DrillPanel({
  reading,
  drill,
  onRestart,
}: {
  reading: Reading;
  drill: Drill;
  onRestart: () => void;
}): JSX.Element {
  const { goals, hints, solution } = drill;
  const shown = drill.helpShown.value;
  const panel = useKeptFocus();
  const help = [...hints, ...(solution ? [solution] : [])];
  const met = drill.met.value ?? [];
  const isCurrent = drill.isCurrent.value;
  const isOwnWork = !reading.player.onFirstBranch && reading.current.value === 0;
  return (
    <section class="side story drill" aria-label="Story" ref={panel}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div class="story-text" tabIndex={0}>
        <h1>
          <InlineMarkdown text={reading.story.title} />
        </h1>
        <div class="introduction">
          <Markdown text={reading.steps[0]?.prose ?? ""} />
        </div>
        <h2 class="eyebrow">Repair it in the terminal, until</h2>
        <ul class={isCurrent ? "goals" : "goals outdated"} aria-label="Goals">
          {goals.map(({ title, number }, index) => (
            <li key={number} class={met[index] ? "met" : undefined}>
              <span class="bead" role="img" aria-label={describeGoal(met[index], isCurrent)}>
                {met[index] && "✓"}
              </span>
              <span>
                <InlineMarkdown text={title} />
              </span>
            </li>
          ))}
        </ul>
        <div aria-live="polite">
          {help.slice(0, shown).map((step, index) => (
            <div key={step.number} class="hint" ref={(element) => void (index === shown - 1 && reveal(element))}>
              <h2>
                {step === solution ? "Solution" : `Hint ${index + 1}`}: <InlineMarkdown text={step.title} />
              </h2>
              <Markdown text={step.prose} />
              {step.commands.length > 0 && (
                <>
                  <div class="prose">
                    <pre>{step.commands.join("\n")}</pre>
                  </div>
                  <button type="button" onClick={() => void reading.goTo(step.number)}>
                    Play the solution
                  </button>
                </>
              )}
            </div>
          ))}
        </div>
      </div>
      {/* Outside the text, which hints scroll away from the goals. */}
      <div class="drill-verdict" aria-live="polite">
        {drill.solved && (
          <p class="aside solved">
            <strong>Solved.</strong> {isOwnWork ? "Every goal holds." : "Start over to do it yourself."}
          </p>
        )}
      </div>
      <div class="story-buttons">
        <button type="button" onClick={onRestart}>
          Start over
        </button>
        <button type="button" disabled={shown >= help.length} onClick={() => drill.helpShown.value++}>
          {shown < hints.length ? `Hint ${shown + 1} of ${hints.length}` : "Show the solution"}
        </button>
      </div>
    </section>
  );
}

function describeGoal(met: boolean | undefined, isCurrent: boolean): string {
  if (met === undefined) return "not met, or not judged yet";
  return `${met ? "met" : "not met"}${isCurrent ? "" : " when last judged"}`;
}

function reveal(element: HTMLElement | null): void {
  if (element && !element.dataset.revealed) element.scrollIntoView({ block: "nearest" });
  if (element) element.dataset.revealed = "yes";
}
