import type { JSX } from "preact";
import type { App } from "../../session/app";
import { exercisePrefix } from "../../session/quiz";

/** A new exercise's seed is short enough to write on a board. */
const seedsToDraw = 1_000_000;

/** Starts a quiz about the run on show, or ends the one under way. */
export function QuizButton({ app, onChoose }: { app: App; onChoose?: () => void }): JSX.Element | null {
  // A quiz keeps its own copy of the run's inputs, which a live run must not give out.
  if (app.workspace?.live) return null;
  const isOn = app.quiz.value !== undefined;
  const toggle = (): void => {
    onChoose?.();
    if (isOn) app.endQuiz();
    else app.startQuiz();
  };
  return (
    <button type="button" class="quiz-button" onClick={toggle}>
      {isOn ? "End quiz" : "Quiz me"}
    </button>
  );
}

export function openNewExercise(): void {
  location.hash = exercisePrefix + Math.floor(Math.random() * seedsToDraw);
}
