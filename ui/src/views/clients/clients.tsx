import type { JSX } from "preact";
import type { Player } from "../../session/player";

export function ClientHistory(_: { player: Player }): JSX.Element | null {
  return null;
}
