import type { JSX } from "preact";
import type { Scene } from "../../session/deck";
import type { Player } from "../../session/player";
import { differs, isMirror, pairings, type Replica } from "../../state/replication";
import { count } from "../../state/words";
import type { Layout } from "./layout";
import { Pill } from "./link";
import { asButton } from "./picking";

interface ReplicaCardProps {
  player: Player;
  scene: Scene;
  replica: Replica;
  layout: Layout;
}

export function ReplicaCard({
  player,
  scene: { world, history, time },
  replica,
  layout,
}: ReplicaCardProps): JSX.Element | null {
  const card = layout.cards.get(replica.route);
  if (!card) return null;
  const { route, program, through, checkpoint } = replica;
  const broken = history.findingsAt(time).some((finding) => finding.replica === route && !finding.repaired);
  const wrong = pairings(world, replica).filter(differs);
  const missing = wrong.every(({ copy }) => !copy);
  const extra = isMirror(replica) && wrong.every(({ source }) => !source);
  const lag = `${count(wrong.length, "key")} ${extra ? "extra" : !broken ? "behind" : missing ? "missing" : "wrong"}`;
  const state = wrong.length === 0 ? "✓ in sync" : broken ? `✕ ${lag}` : lag;
  const progress = `${through.length === 0 ? "stopped · " : ""}${isMirror(replica) ? "revision" : "checkpoint"} ${checkpoint ?? "—"}`;
  const [middle, centre] = [card.y + card.height / 2, card.x + card.width / 2];
  const label = `Replica of ${replica.sourcePrefix || "every key"} in ${replica.destination}: ${progress}, ${state}`;
  return (
    <g
      class={`replica ${broken ? "broken" : ""} ${through.length === 0 ? "stopped" : ""}`}
      {...asButton(label, () => (player.selection.value = { route }))}
    >
      <rect x={card.x} y={card.y} width={card.width} height={card.height} rx="8" />
      <text class="name" x={centre} y={middle - 3}>
        {program}
        {through.length > 1 && ` ×${through.length}`}
      </text>
      <text class="term" x={centre} y={middle + 12}>
        {progress}
      </text>
      <Pill
        at={{ x: centre, y: card.y + card.height + 13 }}
        text={state}
        tone={wrong.length === 0 ? "good" : broken ? "bad" : "warn"}
      />
    </g>
  );
}
