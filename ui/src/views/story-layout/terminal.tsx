import type { JSX } from "preact";
import { useState } from "preact/hooks";
import { byTouch } from "../../session/media";
import type { Reading } from "../../session/reading";
import type { Workspace } from "../../session/workspace";
import { Terminal, TerminalStatus } from "../terminal/terminal";

interface StepTerminalProps {
  workspace: Workspace;
  reading: Reading;
  isNarrow: boolean;
}

/**
 * A step's commands with their output, and a prompt for the reader's own. A narrow layout has room for it only when
 * the reader asks, or for its last command when the step is about that one's output.
 */
export function StepTerminal({ workspace, reading, isNarrow }: StepTerminalProps): JSX.Element | null {
  const { player } = reading;
  const [showsSetUp, setShowsSetUp] = useState(false);
  const current = reading.current.value;
  const isSubject = !reading.asking.value && !reading.isAtOutcome && (reading.steps[current]?.subject.output ?? false);
  const isAsked = workspace.views.asked.value === "terminal";
  if (isNarrow && !isAsked && !isSubject) return null;

  // The commands that build the cluster are full of words that a first lesson has not taught.
  const hidesSetUp = current === 0 && !isSubject && !showsSetUp;
  const firstOwn = player.inputs.value.find(({ op }) => op !== "step")?.t ?? Number.POSITIVE_INFINITY;
  const since = hidesSetUp || reading.asking.value ? firstOwn : Math.min(firstOwn, reading.startOf(current));
  const isOwnRun = !player.onFirstBranch;
  const isPaused = isOwnRun && !player.playing.value && player.stepping.value;
  // A story that is only being read has no use for the buttons.
  const { terminals } = player;
  const hasOwnWork = isOwnRun || workspace.drill !== undefined;
  const hasButtons = hasOwnWork && (terminals.all.length === 1 || terminals.get(terminals.chosen).busy);
  return (
    <div class={isNarrow && !isAsked ? "step-terminal output-only" : "step-terminal"} data-theme="dark">
      {hidesSetUp && terminals.chosen === 1 && (
        <button type="button" class="set-up" onClick={() => setShowsSetUp(true)}>
          Show the commands that set this up
        </button>
      )}
      <Terminal
        player={player}
        since={since}
        marksOutput={isSubject && !isOwnRun && reading.hasPlayed.value}
        takesFocus={workspace.drill !== undefined && !byTouch.value && !isNarrow}
      />
      {(isPaused || hasButtons) && (
        <div class="step-terminal-status">
          <TerminalStatus player={player} />
          {isPaused && (
            <button type="button" onClick={() => player.setPlaying(true)}>
              Play
            </button>
          )}
        </div>
      )}
    </div>
  );
}
