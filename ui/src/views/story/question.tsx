import type { JSX } from "preact";
import { noGuess, type Reading } from "../../session/reading";
import type { Step } from "../../session/steps";
import { InlineMarkdown, Markdown } from "./markdown";

interface QuestionProps {
  reading: Reading;
  question: NonNullable<Step["question"]>;
}

/** The current step's prediction: first its options, and then which was right, and why. A changed run has no known answer. */
export function Question({ reading, question: { options, explanation } }: QuestionProps): JSX.Element {
  const asking = reading.asking.value;
  if (!asking && reading.isChangedAt(reading.current.value)) {
    return (
      <ul class="question unanswered" aria-label="Possible answers">
        {options.map(({ text }, choice) => (
          <li key={choice}>
            <InlineMarkdown text={text} />
          </li>
        ))}
      </ul>
    );
  }
  const guess = reading.answers.value[reading.current.value] ?? noGuess;
  const verdict = guess === noGuess ? "" : options[guess]?.right ? "Right." : "Not so.";
  return (
    <>
      <fieldset class="question">
        <legend class="unseen">Your prediction</legend>
        {options.map(({ text, right }, choice) => {
          const [tone, sign] = asking ? [] : right ? ["right", "✓"] : choice === guess ? ["wrong", "✕"] : ["passed"];
          return (
            // These stay enabled once answered, so that the keyboard keeps its place.
            <button
              key={choice}
              type="button"
              class={tone}
              aria-disabled={!asking}
              onClick={() => asking && void reading.answer(choice)}
            >
              <span class="bead">{sign ?? choice + 1}</span>
              <span>
                <InlineMarkdown text={text} />
              </span>
            </button>
          );
        })}
      </fieldset>
      {!asking && (
        <Markdown
          text={(verdict && `**${verdict}** `) + explanation.trimStart()}
          earlier={reading.steps[reading.current.value]?.prose}
        />
      )}
    </>
  );
}
