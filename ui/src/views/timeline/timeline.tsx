import type { JSX } from "preact";
import { onPhone } from "../../session/media";
import type { Player } from "../../session/player";
import { clockTime } from "../../state/words";
import { BranchPicker } from "./branch-picker";
import "./timeline.css";
import { Track } from "./track";
import { firstViolation, showFirstViolation } from "./violation";

const speeds: [label: string, value: string][] = [
  ["Auto speed", "auto"],
  ["1000× slower", "0.001"],
  ["100× slower", "0.01"],
  ["10× slower", "0.1"],
  ["Real time", "1"],
  ["10× faster", "10"],
];

export function Timeline({ player }: { player: Player }): JSX.Element {
  const { simulation } = player;
  return (
    <footer class="timeline">
      <Transport player={player} />
      {player.capabilities.hasMessages && !onPhone.value && <SpeedPicker player={player} />}
      <Track player={player} />
      <Clock player={player} />
      <div class="jumps">
        {!player.capabilities.isReal && firstViolation(player) !== undefined && (
          <button type="button" class="to-violation" onClick={() => void showFirstViolation(player)}>
            First violation
          </button>
        )}
        {simulation && <BranchPicker simulation={simulation} />}
      </div>
    </footer>
  );
}

export function Transport({ player }: { player: Player }): JSX.Element {
  const playing = player.playing.value;
  return (
    <div class="transport">
      <button type="button" aria-label="Step back" onClick={() => void player.stepBack()}>
        ‹<span class="wide-only"> Step</span>
      </button>
      <button type="button" class="primary play" onClick={() => player.setPlaying(!playing)}>
        <svg aria-hidden="true" width="10" height="11" viewBox="0 0 10 11" fill="currentColor">
          <path d={playing ? "M1 0h3v11H1zM6 0h3v11H6z" : "M1 0l9 5.5L1 11z"} />
        </svg>
        <span class="wide-words">{playing ? "Pause" : "Play"}</span>
      </button>
      <button type="button" aria-label="Step forward" onClick={() => void player.stepForward()}>
        <span class="wide-only">Step </span>›
      </button>
    </div>
  );
}

export function SpeedPicker({ player }: { player: Player }): JSX.Element {
  return (
    <select
      aria-label="Speed"
      value={String(player.speed.value)}
      onChange={({ currentTarget: { value } }) => (player.speed.value = value === "auto" ? value : Number(value))}
    >
      {speeds.map(([label, value]) => (
        <option key={value} value={value}>
          {label}
        </option>
      ))}
    </select>
  );
}

/** The time at the cursor, and the way to the end. A source that runs by itself is followed from there. */
export function Clock({ player }: { player: Player }): JSX.Element {
  const now = player.cursor.value;
  const end = player.end.value;
  const timeOfDay = player.source.timeOfDay?.(now);
  return (
    <>
      <span
        class={timeOfDay ? "clock wide-only" : "clock"}
        role="timer"
        aria-label={timeOfDay ? "Time of day" : "Simulated time"}
      >
        {timeOfDay ?? clockTime(now)}
      </span>
      {player.capabilities.canBranch ? (
        <button type="button" class="wide-only" disabled={now === end} onClick={() => void player.seek(end)}>
          To now
        </button>
      ) : (
        <button type="button" class="to-now" disabled={player.following.value} onClick={() => void player.follow()}>
          To now
        </button>
      )}
    </>
  );
}
