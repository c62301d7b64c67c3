import type { JSX } from "preact";
import type { Player } from "../../session/player";
import { engineLoading } from "../../sources/engine";
import "./replay.css";

interface ReplayProps {
  player: Player | undefined;
  /** It says nothing of a download that something else has asked for. */
  quiet?: boolean;
}

/** The progress of a replay, or of the engine's download. Its style holds it back for a moment,
 * so that a short one shows nothing. */
export function Replay({ player, quiet }: ReplayProps): JSX.Element | null {
  const branches = player?.simulation?.branches;
  const replayed = branches?.replaying.value;
  const loading = quiet && replayed === undefined ? undefined : engineLoading.value;
  const share = loading ?? replayed;
  if (share === undefined) return null;
  return (
    <section class="card replay" aria-label="Replay">
      <span>{loading === undefined ? "Replaying the run…" : "Loading the engine…"}</span>
      <progress aria-label="Replay" value={share} />
      {replayed !== undefined && (
        <button type="button" onClick={() => branches?.cancelReplay()}>
          Cancel
        </button>
      )}
    </section>
  );
}
