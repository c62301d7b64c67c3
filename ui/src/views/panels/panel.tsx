import type { JSX } from "preact";
import { Logs } from "../logs/logs";
import { lazy } from "../shared/lazy";
import { labelFor, type PanelProps } from "./props";

// These panels are made of the inspector's parts, for which a first picture has no room.
const Table = lazy(async () => (await import("./tables")).TablePanel);

/** One of the views that a step names, as a card. It is as high as its content, and scrolls in a lower box. */
export function StepPanel({ player, name, framing, runName }: PanelProps): JSX.Element | null {
  if (name === "logs") return <Logs player={player} label={labelFor("Raft logs", runName)} framing={framing} />;
  return <Table player={player} name={name} framing={framing} runName={runName} />;
}
