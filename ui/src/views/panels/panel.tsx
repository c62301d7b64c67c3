import type { JSX } from "preact";
import type { Player } from "../../session/player";
import type { Panel } from "../../session/steps";
import type { Framing } from "../framing";
import { Inspector } from "../inspector/inspector";
import { Logs } from "../logs/logs";

export interface StepPanelProps {
  player: Player;
  name: Panel | "finding";
  framing: Framing;
}

/**
 * One of the views that a step names, as a card. It is as high as its content, which is how it says what it wants:
 * give it `flex: 0 1 auto` in a column, and the picture the rest. In a lower box it scrolls.
 */
export function StepPanel({ player, name, framing }: StepPanelProps): JSX.Element | null {
  return name === "logs" ? <Logs player={player} framing={framing} /> : <Inspector player={player} />;
}
