import type { JSX } from "preact";
import type { Player } from "../../session/player";
import { clockTime } from "../../state/words";
import "./timeline.css";

const speeds: [label: string, value: string][] = [
  ["Auto speed", "auto"],
  ["1000× slower", "0.001"],
  ["100× slower", "0.01"],
  ["10× slower", "0.1"],
  ["Real time", "1"],
  ["10× faster", "10"],
];
const mostMarks = 200;

export function Timeline({ player }: { player: Player }): JSX.Element {
  const playing = player.playing.value;
  return (
    <footer class="timeline">
      <div class="transport">
        <button type="button" aria-label="Step back" onClick={() => void player.stepBack()}>
          ‹ Step
        </button>
        <button type="button" class="primary play" onClick={() => player.setPlaying(!playing)}>
          <svg aria-hidden="true" width="10" height="11" viewBox="0 0 10 11" fill="currentColor">
            <path d={playing ? "M1 0h3v11H1zM6 0h3v11H6z" : "M1 0l9 5.5L1 11z"} />
          </svg>
          {playing ? "Pause" : "Play"}
        </button>
        <button type="button" aria-label="Step forward" onClick={() => void player.stepForward()}>
          Step ›
        </button>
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
      </div>
      <Track player={player} />
    </footer>
  );
}

function Track({ player }: { player: Player }): JSX.Element {
  const [now, end] = [player.cursor.value, player.end.value];
  const { history, world } = player.scene.value;
  const along = (time: number): string => `${((100 * time) / (end || 1)).toFixed(2)}%`;
  const first = world.clusters[0];
  const label = world.clusters.length > 1 ? `${first?.name} · ` : "";
  const terms = history.elections.filter(({ member }) => first?.members.includes(member)).slice(-mostMarks);
  return (
    <div class="clockwork">
      <div class="track">
        <div class="terms" aria-hidden="true">
          {terms.map(({ t, term, member }, position) => (
            <span key={t} style={{ left: along(t), width: along((terms[position + 1]?.t ?? end) - t) }}>
              {label}term {term} · {member}
            </span>
          ))}
        </div>
        {history.landmarks.slice(-mostMarks).map((mark) => (
          <i key={mark} class={`mark ${mark.kind}`} style={{ left: along(mark.t) }} />
        ))}
        <i class="needle" style={{ left: along(now) }} />
        <input
          type="range"
          aria-label="Time"
          aria-valuetext={clockTime(now)}
          min={0}
          max={1000}
          value={end ? Math.round((1000 * now) / end) : 1000}
          onInput={({ currentTarget }) => void player.seek(Math.round((end * currentTarget.valueAsNumber) / 1000))}
        />
      </div>
      {now < end && !player.playing.value && (
        <button type="button" onClick={() => void player.seek(end)}>
          To now
        </button>
      )}
      <span class="clock" role="timer" aria-label="Simulated time">
        {clockTime(now)}
      </span>
    </div>
  );
}
