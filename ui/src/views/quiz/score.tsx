import type { JSX } from "preact";
import type { Quiz } from "../../session/quiz";
import { noGuess } from "../../session/reading";
import { InlineMarkdown } from "../story/markdown";

const marks = {
  right: { sign: "✓", words: "Right" },
  wrong: { sign: "✕", words: "Wrong" },
  passed: { sign: "–", words: "Not answered" },
};

/** The score, and each question with its answer. Choosing one plays it again. */
export function Score({ quiz }: { quiz: Quiz }): JSX.Element {
  const questions = quiz.questions.value;
  return (
    <>
      <p class="quiz-score">
        {quiz.score} of {questions.length} right
      </p>
      <ol class="quiz-options">
        {questions.map(({ text, options, answer }, number) => {
          const guess = quiz.guesses.value[number] ?? noGuess;
          const tone = guess === noGuess ? "passed" : guess === answer ? "right" : "wrong";
          return (
            <li key={number}>
              <button type="button" class={tone} onClick={() => void quiz.goTo(number)}>
                <span class="quiz-mark" aria-hidden="true">
                  {marks[tone].sign}
                </span>
                <span>
                  <span class="unseen">{marks[tone].words}: </span>
                  <InlineMarkdown text={text} />{" "}
                  <strong>
                    <InlineMarkdown text={options[answer] ?? ""} />
                  </strong>
                </span>
              </button>
            </li>
          );
        })}
      </ol>
    </>
  );
}
