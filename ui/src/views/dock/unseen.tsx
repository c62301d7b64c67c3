import type { JSX } from "preact";
import type { Player } from "../../session/player";

/** Stands in for the diagram of messages, where a source has none. */
export function Unseen({ player }: { player: Player }): JSX.Element {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so the keyboard must reach it
    <div class="dock-unseen" tabIndex={0}>
      <p>A real cluster’s messages cannot be seen, so none are drawn. A clone in the simulator shows its own.</p>
      <ul>
        {player.source.remote?.value.unseen.map((sentence) => (
          <li key={sentence}>{sentence}</li>
        ))}
      </ul>
    </div>
  );
}
