import type { JSX, TargetedEvent } from "preact";
import { useState } from "preact/hooks";
import type { QuizExercise } from "../../generated/protocol";
import { exercisePrefix, type Quiz } from "../../session/quiz";
import { download } from "../shared/download";
import { openNewExercise } from "./button";

/** What a teacher needs: a new exercise, and of the one on show, its link and its answers. */
export function ForAClass({ quiz }: { quiz: Quiz }): JSX.Element {
  const { exercise } = quiz;
  // Beside the score it opens by itself, and must not scroll that away.
  const showWhole = ({ currentTarget }: TargetedEvent<HTMLDetailsElement>): void => {
    if (quiz.question && currentTarget.open) currentTarget.scrollIntoView({ block: "nearest" });
  };
  return (
    <details class="quiz-class" open={!quiz.question} onToggle={showWhole}>
      <summary>For a class</summary>
      <p>
        An exercise is a link that gives everybody the same five questions, about a cluster that runs basic Raft, with
        no pre-vote and no check-quorum.
      </p>
      {exercise && <ExerciseTools quiz={quiz} exercise={exercise} />}
      <button type="button" onClick={openNewExercise}>
        New exercise
      </button>
    </details>
  );
}

function ExerciseTools({ quiz, exercise }: { quiz: Quiz; exercise: QuizExercise }): JSX.Element {
  const [status, setStatus] = useState("");
  const url = new URL(`#${exercisePrefix}${exercise.seed}`, location.href).href;
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(url);
      setStatus("✓ Copied to the clipboard.");
    } catch {
      setStatus("The browser would not copy it. Select the link and copy it yourself.");
    }
  };
  return (
    <>
      <input readOnly aria-label="Link" value={url} onFocus={({ currentTarget }) => currentTarget.select()} />
      <p role="status">{status}</p>
      <button type="button" onClick={() => void copy()}>
        Copy the link
      </button>
      {quiz.question && (
        <button type="button" onClick={() => void quiz.revealAll()}>
          Show the answers
        </button>
      )}
      <button type="button" onClick={() => download(`exercise-${exercise.seed}.md`, exercise.key)}>
        Download the answers
      </button>
    </>
  );
}
