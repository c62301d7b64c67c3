import type { Player } from "../../session/player";
import type { Panel } from "../../session/steps";
import type { Framing } from "../framing";

export interface ContentProps {
  player: Player;
  framing: Framing;
}

export interface PanelProps<Name = Panel | "finding"> extends ContentProps {
  name: Name;
}
