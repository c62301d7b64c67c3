import { useComputed } from "@preact/signals";
import type { ComponentChildren, JSX } from "preact";
import type { Reading } from "../../session/reading";
import type { Workspace } from "../../session/workspace";
import { Verdict } from "../header/verdict";
import { InlineMarkdown, Markdown } from "../story/markdown";
import { ChangedNote, FailureSummary, Mismatches, ReaderNotes } from "../story/outcome";
import { Question } from "../story/question";
import { Resume } from "../story/resume";
import { useKeptFocus } from "../story/use-kept-focus";
import { BranchPicker } from "../timeline/branch-picker";
import { type Sequel, Turns } from "./turns";

interface NarrationProps {
  reading: Reading;
  toolbar: ComponentChildren;
  terminal: ComponentChildren;
  onRestart: () => void;
  sequel?: Sequel;
}

/** One step: its title and prose, its commands, and the buttons that turn it. */
export function Narration({ reading, toolbar, terminal, onRestart, sequel }: NarrationProps): JSX.Element {
  const panel = useKeptFocus();
  const isChanged = !reading.player.onFirstBranch;
  return (
    <section class="narration" aria-label="Story" ref={panel}>
      {toolbar}
      <div class="narration-text" aria-live="polite" aria-relevant="additions">
        <StepText key={reading.current.value} reading={reading} />
      </div>
      {terminal}
      <div class="narration-foot">
        {!isChanged && <FailureSummary reading={reading} />}
        {isChanged ? <Resume reading={reading} /> : <Turns reading={reading} onRestart={onRestart} sequel={sequel} />}
      </div>
    </section>
  );
}

function StepText({ reading }: { reading: Reading }): JSX.Element {
  const { story, steps, player } = reading;
  const current = reading.current.value;
  const { title = "", prose = "", question } = steps[current] ?? {};
  const isChangedHere = reading.isChangedAt(current);
  const isAnswered = question !== undefined && !reading.asking.value && !isChangedHere;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: long prose scrolls, so the keyboard must reach it
    <div class={isAnswered ? "step-prose answered" : "step-prose"} tabIndex={0}>
      <h1 class={current === 0 ? undefined : "unseen"}>
        <InlineMarkdown text={story.title} />
      </h1>
      {current > 0 && (
        <h2>
          <InlineMarkdown text={title} />
        </h2>
      )}
      {isChangedHere && current > 0 && <ChangedNote reading={reading} />}
      {player.onFirstBranch && current >= reading.firstSkipped.value && (
        <p class="aside changed-note">This step did not run, because the script had ended.</p>
      )}
      <Markdown text={prose} />
      {question && <Question reading={reading} question={question} />}
      {current === 0 && <ReaderNotes story={story} />}
      {player.onFirstBranch && <Mismatches reading={reading} step={current} />}
    </div>
  );
}

interface ToolbarProps {
  workspace: Workspace;
  reading: Reading;
  isNarrow: boolean;
}

/** The reader's place in the story, and the controls that appear only when they have something to do. */
export function Toolbar({ workspace, reading, isNarrow }: ToolbarProps): JSX.Element {
  const { player, last } = reading;
  const { views } = workspace;
  const current = reading.current.value;
  const isTyping = views.asked.value === "terminal";
  const canAskAgain = reading.steps[current]?.question !== undefined && !reading.asking.value && player.onFirstBranch;
  const hasFinding = useComputed(() => {
    const { history, time } = player.scene.value;
    return history.findingsAt(time).length > 0;
  });
  return (
    <div class="story-toolbar">
      {last > 0 && <StepBar reading={reading} />}
      {last > 0 && <p class="step-count">{current === 0 ? "Introduction" : `Step ${current} of ${last}`}</p>}
      {canAskAgain && (
        <button type="button" class="ask-again" onClick={() => void reading.askAgain()}>
          Ask again
        </button>
      )}
      {hasFinding.value && <Verdict player={player} onShow={() => views.show("inspector")} />}
      <BranchPicker simulation={player.simulation} />
      {isNarrow && (
        <button type="button" aria-pressed={isTyping} onClick={() => views.show(isTyping ? "story" : "terminal")}>
          Terminal
        </button>
      )}
    </div>
  );
}

function StepBar({ reading }: { reading: Reading }): JSX.Element {
  const current = reading.current.value;
  return (
    <nav class="step-bar" aria-label="Steps">
      {reading.steps.slice(1).map(({ title }, offset) => {
        const number = offset + 1;
        // The title of a later step could give a question's answer away.
        const label = number <= current ? `Step ${number}: ${title}` : `Step ${number}`;
        return (
          <button
            key={number}
            type="button"
            class={number <= current ? "reached" : undefined}
            aria-label={label}
            title={label}
            aria-current={number === current && "step"}
            onClick={() => void reading.goTo(number)}
          />
        );
      })}
    </nav>
  );
}
