import type { JSX } from "preact";
import type { ReplicatorEvent } from "../../generated/protocol";
import type { Scene } from "../../session/scene";
import type { Observed } from "../../state/observed";
import { differs, isMirror, pairings, type Replica } from "../../state/replication";
import { count } from "../../state/words";
import type { World } from "../../state/world";
import { lagInWords } from "../shared/standing";
import { fitting } from "../shared/text";
import { centreOf, type Layout } from "./layout";
import { asButton } from "./picking";
import { Pill, type Tone } from "./pill";
import type { Route } from "./shape";

/** What the picture says of one replica. */
export interface ReplicaSummary extends Route {
  title: string;
  /** What a screen reader calls it. */
  name: string;
  progress: string;
  state: string;
  tone: Tone;
  broken: boolean;
  stopped: boolean;
}

export function replicasIn({ world, observed, history, time }: Scene): ReplicaSummary[] {
  const findings = history.findingsAt(time);
  const isBroken = ({ route }: Route): boolean =>
    findings.some(({ replica, repaired }) => replica === route && !repaired);
  if (!observed) {
    return history.replication.replicasAt(time).map((replica) => summariseKeys(world, replica, isBroken(replica)));
  }
  return [...observed.replicators.values()]
    .filter(({ running, source, destination }) => running && world.cluster(source) && world.cluster(destination))
    .map((replicator) => summariseCheckpoint(observed, replicator, isBroken(replicator)));
}

/** In a simulation, the replica's keys are compared with its source's. */
function summariseKeys(world: World, replica: Replica, broken: boolean): ReplicaSummary {
  const { route, source, destination, program, through, checkpoint } = replica;
  const wrong = pairings(world, replica).filter(differs);
  let how = "wrong";
  if (isMirror(replica) && wrong.every((pairing) => !pairing.source)) how = "extra";
  else if (!broken) how = "behind";
  else if (wrong.every(({ copy }) => !copy)) how = "missing";
  const stopped = through.length === 0;
  const unequal = `${broken ? "✕ " : ""}${count(wrong.length, "key")} ${how}`;
  return {
    route,
    source,
    destination,
    title: through.length > 1 ? `${program} ×${through.length}` : program,
    name: `Replica of ${replica.sourcePrefix || "every key"} in ${destination}`,
    progress: `${stopped ? "stopped · " : ""}${isMirror(replica) ? "revision" : "checkpoint"} ${checkpoint ?? "—"}`,
    state: wrong.length === 0 ? "✓ in sync" : unequal,
    tone: wrong.length === 0 ? "good" : broken ? "bad" : "warn",
    broken,
    stopped,
  };
}

/** Of a real replicator, only the saved checkpoint is seen. */
function summariseCheckpoint(world: Observed, replicator: ReplicatorEvent, broken: boolean): ReplicaSummary {
  const { route, source, destination, program } = replicator;
  const lag = world.lags.get(route);
  return {
    route,
    source,
    destination,
    title: program,
    name: `Replica in ${destination}`,
    progress: `checkpoint ${lag?.checkpoint ?? "?"}`,
    state: broken ? "✕ drifted" : lagInWords(lag),
    tone: broken ? "bad" : lag?.checkpoint === lag?.source ? "plain" : "warn",
    broken,
    stopped: false,
  };
}

interface ReplicaCardProps {
  replica: ReplicaSummary;
  layout: Layout;
  onPick: () => void;
}

export function ReplicaCard({ replica, layout, onPick }: ReplicaCardProps): JSX.Element | null {
  const { route, title, name, progress, state, tone, broken, stopped } = replica;
  const card = layout.cards.get(route);
  if (!card) return null;
  const { x, y } = centreOf(card);
  const room = card.width - 8;
  return (
    <g
      class={`replica ${broken ? "broken" : ""} ${stopped ? "stopped" : ""}`}
      {...asButton(`${name}: ${progress}, ${state}`, onPick)}
    >
      <rect x={card.x} y={card.y} width={card.width} height={card.height} rx="8" />
      <text class="name" x={x} y={y - 3}>
        {fitting([title, title.replace("consul-", "")], room, { size: 12, bold: true })}
      </text>
      <text class="term" x={x} y={y + 13}>
        {fitting([progress, progress.replace(/ (checkpoint|revision)/, "")], room, { size: 12 })}
      </text>
      <Pill at={{ x, y: card.y + card.height + 13 }} text={state} tone={tone} />
    </g>
  );
}
