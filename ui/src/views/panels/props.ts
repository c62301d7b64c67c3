import type { Player } from "../../session/player";
import type { Panel } from "../../session/steps";
import type { Framing } from "../framing";

export interface ContentProps {
  player: Player;
  framing: Framing;
}

export interface PanelProps<Name = Panel | "finding"> extends ContentProps {
  name: Name;
  /** Where two runs are on show, this follows the panel's label and tells them apart. */
  runName?: string;
}

export function labelFor(panel: string, runName: string | undefined): string {
  return runName ? `${panel}, ${runName}` : panel;
}
