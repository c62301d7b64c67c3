import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Judgement } from "../../generated/protocol";
import type { Drill, JudgingState } from "../../session/drill";
import type { Reading } from "../../session/reading";
import { count } from "../../state/words";
import { InlineMarkdown, Markdown } from "./markdown";
import "./story.css";
import "./drill.css";
import { useKeptFocus } from "./use-kept-focus";

interface DrillProps {
  reading: Reading;
  drill: Drill;
}

const unjudged: Record<Exclude<JudgingState, "judged">, string> = {
  judging: "Judging the goals…",
  "command running": "The goals are judged when the command ends.",
  "engine failed": "The goals could not be judged, because the engine is not running.",
};

/** A drill's task, checklist, hints and solution. */
export function DrillPanel({ reading, drill, onRestart }: DrillProps & { onRestart: () => void }): JSX.Element {
  const { hints, solution } = drill;
  const shown = drill.helpShown.value;
  const panel = useKeptFocus();
  const isAllShown = shown >= hints.length + Number(solution !== undefined);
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
        <Goals drill={drill} />
        <Help reading={reading} drill={drill} />
      </div>
      <Status reading={reading} drill={drill} />
      <div class="story-buttons">
        <button type="button" onClick={onRestart}>
          Start over
        </button>
        <button type="button" disabled={isAllShown} onClick={() => drill.helpShown.value++}>
          {shown < hints.length ? `Hint ${shown + 1} of ${hints.length}` : "Show the solution"}
        </button>
      </div>
    </section>
  );
}

function Goals({ drill }: { drill: Drill }): JSX.Element {
  const judgements = drill.judgements.value ?? [];
  const isCurrent = drill.isCurrent.value;
  return (
    <ul class={isCurrent ? "goals" : "goals outdated"} aria-label="Goals">
      {drill.goals.map(({ title, number }, index) => {
        const judgement = judgements[index];
        const { look, sign, label } = standingOf(judgement);
        return (
          <li key={number} class={look}>
            <span class="bead" role="img" aria-label={judgement && !isCurrent ? `${label} when last judged` : label}>
              {sign}
            </span>
            <div>
              <InlineMarkdown text={title} />
              {judgement && !judgement.met && <Shortfall judgement={judgement} />}
            </div>
          </li>
        );
      })}
    </ul>
  );
}

function standingOf(judgement: Judgement | undefined): { look: string; sign: string; label: string } {
  if (!judgement) return { look: "unjudged", sign: "?", label: "not judged yet" };
  return judgement.met ? { look: "met", sign: "✓", label: "met" } : { look: "unmet", sign: "✕", label: "not met" };
}

/** A command that is meant to be silent says in its own words why its goal is not met. */
function ownWordsOf({ expected, printed }: Judgement): string | undefined {
  const endsInStatus = /(^|\n)\[\d+\]$/.test(printed ?? "");
  return expected || endsInStatus ? undefined : printed;
}

/** Why a goal is not met. */
function Shortfall({ judgement }: { judgement: Judgement }): JSX.Element | null {
  const { command, expected, printed } = judgement;
  if (!command) return null;
  const ownWords = ownWordsOf(judgement);
  if (ownWords !== undefined) return <p class="shortfall">{ownWords}</p>;
  return (
    <div class="shortfall">
      <code>{command}</code> printed{printed ? <pre>{printed}</pre> : " nothing, "}
      and should print{expected ? <pre>{expected}</pre> : " nothing."}
    </div>
  );
}

/** The hints that the reader has asked for, and then the solution. */
function Help({ reading, drill }: DrillProps): JSX.Element {
  const { hints, solution } = drill;
  const shown = drill.helpShown.value;
  const list = useRef<HTMLDivElement>(null);
  const shownBefore = useRef(shown);
  useLayoutEffect(() => {
    // Hints that come back with a stored run must not scroll its goals away.
    if (shown > shownBefore.current) list.current?.lastElementChild?.scrollIntoView({ block: "nearest" });
    shownBefore.current = shown;
  }, [shown]);
  return (
    <div aria-live="polite" ref={list}>
      {[...hints, ...(solution ? [solution] : [])].slice(0, shown).map((step, index) => (
        <div key={step.number} class="hint">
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
  );
}

/** Says how the judging stands. It is outside the text, since hints scroll the goals away. */
function Status({ reading, drill }: DrillProps): JSX.Element {
  const state = drill.state.value;
  const met = drill.judgements.value?.filter(({ met }) => met).length ?? 0;
  const isOwnWork = !reading.player.onFirstBranch && reading.current.value === 0;
  return (
    <div class="drill-verdict" aria-live="polite">
      {drill.solved ? (
        <p class="solved">
          <strong>Solved.</strong> {isOwnWork ? "Every goal holds." : "Start over to do it yourself."}
        </p>
      ) : (
        <p>
          {state === "judged" ? `${met} of ${count(drill.goals.length, "goal")} met.` : unjudged[state]}
          {state === "judging" && <progress aria-hidden="true" />}
        </p>
      )}
      {drill.helpShown.value > 0 && <FirstShortfall drill={drill} />}
    </div>
  );
}

/** Keeps one reason in sight once there are hints below the goals. */
function FirstShortfall({ drill }: { drill: Drill }): JSX.Element | null {
  const judgements = drill.judgements.value ?? [];
  const index = judgements.findIndex(({ met }) => !met);
  const judgement = judgements[index];
  if (!judgement) return null;
  return (
    <p class="first-shortfall">
      <span>{ownWordsOf(judgement) ?? <InlineMarkdown text={`Not yet: ${drill.goals[index]?.title}`} />}</span>
    </p>
  );
}
