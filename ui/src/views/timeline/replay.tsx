import type { JSX } from "preact";
import type { Player } from "../../session/player";

/** The progress of a replay. Its style holds it back for a moment, so that a short one shows nothing. */
export function Replay({ player }: { player: Player }): JSX.Element | null {
  const share = player.replaying.value;
  if (share === undefined) return null;
  return (
    <section class="card replay" aria-label="Replay">
      <span>Replaying the run…</span>
      <progress aria-label="Replay" value={share} />
      <button type="button" onClick={() => player.cancelReplay()}>
        Cancel
      </button>
    </section>
  );
}
