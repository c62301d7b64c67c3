import type { JSX } from "preact";
import type { Reading } from "../../session/reading";

/** The buttons of a story whose run the reader has changed. */
export function Resume({ reading }: { reading: Reading }): JSX.Element {
  const current = reading.current.value;
  const next = reading.asking.value ? current : current + 1;
  return (
    <div class="story-buttons changed">
      <p class="wide-only">You have changed this run. The story’s own is kept on another branch.</p>
      <button type="button" class="primary" onClick={() => void reading.goTo(current)}>
        Resume the story
      </button>
      {next <= reading.last && (
        <button type="button" onClick={() => void reading.goTo(next, { keepChanges: true })}>
          Next, with my changes
        </button>
      )}
    </div>
  );
}
