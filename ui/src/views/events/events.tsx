import type { JSX } from "preact";
import type { Player } from "../../session/player";

export function Events(_: { player: Player }): JSX.Element | null {
  return null;
}
