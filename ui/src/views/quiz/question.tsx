import type { JSX } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { QuizQuestion } from "../../generated/protocol";
import type { Quiz } from "../../session/quiz";
import { noGuess } from "../../session/reading";
import { InlineMarkdown, Markdown } from "../story/markdown";

interface QuestionProps {
  quiz: Quiz;
  question: QuizQuestion;
}

/** A question's options, and once it is answered, which was right and what happened. */
export function QuestionCard({ quiz, question }: QuestionProps): JSX.Element {
  const guess = quiz.guesses.value[quiz.current.value];
  const isAnswered = guess !== undefined;
  const options = useRef<HTMLFieldSetElement>(null);
  useLayoutEffect(() => {
    if (isAnswered) revealAnswer(options.current);
  }, [isAnswered]);
  return (
    <>
      <div class="quiz-situation">
        <Markdown text={question.situation} />
      </div>
      <div class="quiz-question">
        <Markdown text={question.text} earlier={question.situation} />
      </div>
      <fieldset class="quiz-options" ref={options}>
        <legend class="unseen">Your answer</legend>
        {question.options.map((text, choice) => {
          const mark = isAnswered ? markOf(choice, guess, question.answer) : undefined;
          return (
            // These stay enabled once answered, so that the keyboard keeps its place.
            <button
              key={choice}
              type="button"
              class={mark?.tone}
              aria-disabled={isAnswered}
              onClick={() => void quiz.answer(choice)}
            >
              <span class="quiz-mark" aria-hidden="true">
                {mark?.sign ?? choice + 1}
              </span>
              <span>
                <InlineMarkdown text={text} />
                {mark?.words && <span class="unseen"> ({mark.words})</span>}
              </span>
            </button>
          );
        })}
      </fieldset>
      <div class="quiz-answer" aria-live="polite">
        {isAnswered && <Answer quiz={quiz} question={question} guess={guess} />}
      </div>
    </>
  );
}

function markOf(choice: number, guess: number, answer: number): { tone: string; sign?: string; words?: string } {
  if (choice === answer) return { tone: "right", sign: "✓", words: "the right answer" };
  return choice === guess ? { tone: "wrong", sign: "✕", words: "your answer, which is wrong" } : { tone: "passed" };
}

/** Scrolls as little as shows the explanation, but never the marked options out of sight. */
function revealAnswer(options: HTMLElement | null): void {
  const scroller = options?.parentElement;
  const marked = options?.querySelector<HTMLElement>(".right, .wrong");
  const answer = scroller?.querySelector<HTMLElement>(".quiz-answer");
  if (!scroller || !marked || !answer) return;
  const margin = 6;
  const hidden = answer.offsetTop + answer.offsetHeight + margin - scroller.clientHeight;
  scroller.scrollTop = Math.min(marked.offsetTop - margin, hidden);
}

function Answer({ quiz, question, guess }: QuestionProps & { guess: number }): JSX.Element {
  const { explanation, answer, plays = [] } = question;
  const verdict = guess === answer ? "Right." : "Not so.";
  const shown = plays[quiz.play.value ?? 0];
  return (
    <>
      <Markdown text={guess === noGuess ? explanation : `**${verdict}** ${explanation}`} />
      {plays.map(
        (play, number) =>
          play.outcome && (
            <p key={play.label} class="quiz-play">
              <button type="button" aria-pressed={play === shown} onClick={() => void quiz.show(number)}>
                <span aria-hidden="true">{play === shown ? "▶ " : "▷ "}</span>
                {play.label}
              </button>{" "}
              <InlineMarkdown text={play.outcome} />
            </p>
          ),
      )}
      {shown && (
        <>
          <pre>
            {shown.commands.map((command) => (
              <code key={command}>{command}</code>
            ))}
          </pre>
          <button type="button" onClick={() => void quiz.show(quiz.play.value)}>
            ↻ Play it again
          </button>
        </>
      )}
    </>
  );
}
