import type { JSX } from "preact";
import type { Reading } from "../../session/reading";

/** What comes after a story, such as the course's next lesson. */
export interface Sequel {
  /** The words of the button that leads there. */
  label: string;
  open: () => void;
}

interface TurnsProps {
  reading: Reading;
  onRestart: () => void;
  sequel?: Sequel;
}

/** Back, Replay and Next. */
export function Turns({ reading, onRestart, sequel }: TurnsProps): JSX.Element {
  const current = reading.current.value;
  const asking = reading.asking.value;
  const isLast = current === reading.last && !asking;
  const startsOver = isLast && !sequel;
  let label = asking ? "Reveal" : "Next →";
  if (isLast) label = sequel ? `${sequel.label} →` : "Start over";
  return (
    <div class="story-buttons">
      <button type="button" disabled={current === 0} onClick={() => void reading.turn(-1)}>
        ← Back
      </button>
      <ReplayButton reading={reading} />
      <button
        type="button"
        class={startsOver || asking ? "next" : "next primary"}
        onClick={() => void (startsOver ? onRestart() : reading.turn(1))}
      >
        {label}
      </button>
    </div>
  );
}

/** Replay, which is Pause and then Play while the step is under way. */
function ReplayButton({ reading }: { reading: Reading }): JSX.Element {
  const { player } = reading;
  const current = reading.current.value;
  const hasAnimation = current > 0 && !reading.asking.value && (reading.steps[current]?.commands.length ?? 0) > 0;
  const isUnderWay = hasAnimation && !reading.hasPlayed.value;
  const playing = player.playing.value;
  const press = (): void => {
    if (!isUnderWay) void reading.replay();
    else if (playing) player.setPlaying(false);
    else reading.resume();
  };
  return (
    <button type="button" class="again" disabled={!hasAnimation} onClick={press}>
      {!isUnderWay ? "↻ Replay" : playing ? "Pause" : "Play"}
    </button>
  );
}
