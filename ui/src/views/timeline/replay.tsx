import type { JSX } from "preact";
import type { Player } from "../../session/player";
import { engineLoading } from "../../sources/engine";
import "./replay.css";

interface ReplayProps {
  player?: Player;
  /** What the page is getting ready to show, such as "Starting the cluster". */
  preparing?: string;
  /** It says nothing of a download that something else has asked for. */
  quiet?: boolean;
}

/**
 * The progress of whatever the reader waits for: the engine's download, a replay, or a run that is being prepared.
 * Its style holds it back for a moment, so that a short wait shows nothing.
 */
export function Replay({ player, preparing, quiet }: ReplayProps): JSX.Element | null {
  const branches = player?.simulation?.branches;
  const replayed = branches?.replaying.value;
  const loading = quiet && replayed === undefined ? undefined : engineLoading.value;
  const share = loading ?? replayed;
  if (share === undefined && !preparing) return null;
  return (
    <section class={preparing ? "card replay preparing" : "card replay"} aria-label="Replay">
      {preparing && <strong role="status">{preparing}…</strong>}
      {share !== undefined && <span>{loading === undefined ? "Replaying the run…" : "Loading the engine…"}</span>}
      <progress aria-label="Replay" value={share} />
      {replayed !== undefined && (
        <button type="button" onClick={() => branches?.cancelReplay()}>
          Cancel
        </button>
      )}
    </section>
  );
}
