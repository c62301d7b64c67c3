import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { App } from "../../session/app";
import type { Quiz } from "../../session/quiz";
import { engineLoading } from "../../sources/engine";
import { ForAClass } from "./class";
import { QuestionCard } from "./question";
import { Score } from "./score";
import "./quiz.css";

export interface QuizProps {
  app: App;
  quiz: Quiz;
}

/** The side panel of a quiz. The layout around it must draw `quiz.workspace`. */
export function QuizPanel({ app, quiz }: QuizProps): JSX.Element {
  const { question, exercise } = quiz;
  const count = quiz.questions.value.length;
  const current = quiz.current.value;
  const heading = useRef<HTMLHeadingElement>(null);
  // The keyboard and a screen reader start each question from its top.
  useLayoutEffect(() => heading.current?.focus(), [quiz, current, count]);
  return (
    <section class="side quiz" aria-label="Quiz">
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it */}
      <div class="quiz-text" key={current} tabIndex={0}>
        <h1 ref={heading} tabIndex={-1}>
          {exercise ? `Exercise ${exercise.seed}` : "Quiz"}
          {count > 0 && <span>{question ? `Question ${current + 1} of ${count}` : "Your score"}</span>}
        </h1>
        {count === 0 ? (
          <Waiting app={app} quiz={quiz} />
        ) : question ? (
          <QuestionCard quiz={quiz} question={question} />
        ) : (
          <Score quiz={quiz} />
        )}
        <p class="quiz-kept" role="status">
          {quiz.keeper.value && "You have changed the quiz’s copy of the run. Your version is in My runs."}
        </p>
        {count > 0 && (exercise || !question) && <ForAClass quiz={quiz} />}
      </div>
      <Turns app={app} quiz={quiz} />
    </section>
  );
}

function Waiting({ app, quiz }: QuizProps): JSX.Element {
  const problem = quiz.problem.value;
  if (problem) {
    return (
      <>
        <p role="alert">{problem}</p>
        <button type="button" onClick={() => app.startQuiz(quiz.exercise)}>
          Try again
        </button>
      </>
    );
  }
  return (
    <>
      <p role="status">
        {engineLoading.value === undefined ? "Playing on, to find what to ask…" : "The questions need the engine…"}
      </p>
      <progress aria-label="Making the questions" />
    </>
  );
}

function Turns({ app, quiz }: QuizProps): JSX.Element {
  const count = quiz.questions.value.length;
  const isLast = quiz.current.value === count - 1;
  const leave = (): void => {
    app.endQuiz();
    // Where the header has no room for the quiz's button, the focus goes to the menu that holds it.
    const buttons = document.querySelectorAll<HTMLElement>(".header :is(.quiz-button, .menu-button)");
    [...buttons].find(({ offsetWidth }) => offsetWidth > 0)?.focus();
  };
  return (
    <div class="quiz-buttons">
      <button type="button" onClick={leave}>
        {quiz.exercise ? "Leave" : "Back to my run"}
      </button>
      {count > 0 && (
        <button
          type="button"
          class={quiz.isAnswered ? "primary" : undefined}
          onClick={() => void (quiz.question ? quiz.turn(1) : quiz.restart())}
        >
          {!quiz.question ? "Start again" : !quiz.isAnswered ? "Reveal" : isLast ? "My score →" : "Next →"}
        </button>
      )}
    </div>
  );
}
