import type { MessageEvent } from "../../generated/protocol";
import { answerOf, endOf, requestTextOf, senderOf, verdictOf } from "../../state/exchanges";
import type { Subject } from "../../state/moments";
import { describeMessage, isTermNotice } from "../../state/tell-messages";
import { countUpTo } from "../../state/timed";
import { type ClientHop, type Hop, type Landing, landingOf, type Traffic } from "../../state/traffic";
import { clip, duration } from "../../state/words";
import { centreShare } from "../shared/pager";
import { gapWidth, TimeAxis } from "../shared/time-axis";

const hopsEachSide = 220;
/** How far back messages are looked for that are still on their way. */
const slowReach = 4000;
const letterWidth = 5.7;

/** A hop, ready to draw. An end is a member's name, or a client's after "client ". */
export interface Arrow {
  hop: Hop;
  t: number;
  from: string;
  to: string;
  landing: Landing;
  /** When a rule began to hold it. */
  heldFrom?: number;
  label: string;
  sentence: string;
  tone: "accent" | "good" | "bad" | "warn" | "plain";
  subject: Subject;
}

interface Diagram {
  axis: TimeAxis;
  /** Those that can be seen, in the order sent. */
  arrows: Arrow[];
}

export interface Framing {
  centre: number;
  end: number;
  width: number;
  zoom: number;
}

export function layOut(traffic: Traffic, cluster: string, members: readonly string[], framing: Framing): Diagram {
  const { centre, end, width, zoom } = framing;
  const hops = traffic.hopsOf(cluster);
  const passed = countUpTo(hops, centre);
  const first = Math.max(passed - hopsEachSide, 0);
  const from = first > 0 ? (hops[first]?.t ?? 0) : traffic.keptFrom(cluster);
  const until = hops[passed + hopsEachSide]?.t ?? end;
  const slow = hops.slice(Math.max(first - slowReach, 0), first).filter((hop) => {
    const landing = "message" in hop && landingOf(hop);
    return landing && (landing.t > from || landing.how === "held");
  });
  const arrows = [...slow.slice(-hopsEachSide), ...hops.slice(first, passed + hopsEachSide)].flatMap(
    (hop) => arrowOf(hop) ?? [],
  );
  const changes = members.flatMap((name) => {
    const phases = traffic.phasesOf(name);
    return phases.slice(countUpTo(phases, from), countUpTo(phases, until)).map(({ t }) => t);
  });
  const instants = [
    from,
    until,
    ...changes,
    ...arrows.flatMap(({ t, landing, heldFrom = t }) => [t, landing.t, heldFrom]),
  ];
  // A message that is still flying when the run ends has its landing drawn all the same.
  const axis = new TimeAxis(
    instants.filter((t) => t >= from),
    (t, previous) => previous.x + zoom * gapWidth(t - previous.t),
  ).frame(centre, width, centreShare, 14);
  const visible = ({ t, landing }: Arrow): boolean =>
    axis.x(t) < width && (landing.how === "held" || axis.x(landing.t) > 0);
  return { axis, arrows: arrows.filter(visible) };
}

export function arrowOf(hop: Hop): Arrow | undefined {
  if ("exchange" in hop) return clientArrow(hop);
  const { t, message, catches = [], drop } = hop;
  // These only repeat an acknowledgement, and would double the arrows of every write.
  if (message.kind === "commit" && message.answer && catches.length === 0) return undefined;
  const landing = landingOf(hop);
  const heldFrom = catches.find(({ action }) => action === "hold")?.t;
  const late = heldFrom === undefined ? "" : duration(landing.t - heldFrom);
  const endings = {
    delivered: late && `, held for ${late}`,
    lost: catches.length > 0 ? ", dropped" : ", lost",
    ignored: `, to no effect: ${drop?.why}`,
    held: ", held",
  };
  const { from, to, kind, answer, refused } = message;
  const quiet = kind === "commit" || kind === "confirm";
  const stopped = landing.how === "lost" || landing.how === "ignored";
  return {
    hop,
    t,
    from,
    to,
    landing,
    heldFrom,
    label:
      labelOf(message) + (heldFrom === undefined ? "" : endings[landing.how === "ignored" ? "delivered" : landing.how]),
    sentence: describeMessage(message) + endings[landing.how],
    tone: refused || stopped ? "bad" : late ? "warn" : quiet ? "plain" : answer ? "good" : "accent",
    subject: { message },
  };
}

function clientArrow(hop: ClientHop): Arrow | undefined {
  const { request, reply } = hop.exchange;
  const common = { hop, t: hop.t, subject: { request: request.id } };
  const [client, member] = [`client ${request.client}`, request.member];
  if (!hop.answer) {
    const sentence = `${senderOf(request)} sends “${requestTextOf(request)}” to ${member}`;
    const landing = { t: request.t + request.flight, how: "delivered" } as const;
    return {
      ...common,
      from: client,
      to: member,
      landing,
      label: clip(requestTextOf(request), 16),
      sentence,
      tone: "accent",
    };
  }
  if (!reply) return undefined;
  const verdict = verdictOf(reply);
  const answer = answerOf(reply) || "ok";
  return {
    ...common,
    from: member,
    to: client,
    landing: { t: endOf(reply), how: reply.gaveUp && !reply.error ? "lost" : "delivered" },
    label: `${verdict === "ok" ? "✓" : verdict === "unknown" ? "?" : "✕"} ${clip(answer, 18)}`,
    sentence: `${member} answers ${request.client}: ${answer}`,
    tone: verdict === "ok" ? "good" : verdict === "unknown" ? "warn" : "bad",
  };
}

function labelOf(message: MessageEvent): string {
  const { kind, answer, refused, why = "", index = 0, count = 0 } = message;
  if (refused) return "no";
  if (isTermNotice(message)) return `term ${message.term}`;
  const labels: Partial<Record<MessageEvent["kind"], [question: string, answer: string]>> = {
    append: [count > 1 ? `entries ${index - count + 1}–${index}` : `entry ${index}`, `has ${index}`],
    commit: [`commit ${index}`, `has ${index}`],
    snapshot: [`snapshot to ${index}`, "installed"],
    "pre-vote": ["pre-vote?", "would"],
    vote: ["vote?", "yes"],
    read: ["read index?", `wait for ${index}`],
    confirm: ["still leader?", "yes"],
    transfer: ["take over", "yes"],
    forward: [clip(why, 14), "answer"],
  };
  return labels[kind]?.[answer ? 1 : 0] ?? kind;
}

export interface Point {
  x: number;
  y: number;
}

/** Gives each label the first of its spots that is free and in the frame. One with none is left out. */
export function placeLabels<Item extends { label: string; spots: Point[] }>(
  items: Item[],
  width: number,
): Map<Item, Point> {
  const placed = new Map<Item, Point>();
  const taken: (Point & { half: number })[] = [];
  for (const item of items) {
    const half = (item.label.length * letterWidth) / 2 + 2;
    const spot = item.spots.find(
      ({ x, y }) =>
        x >= half &&
        x <= width - half &&
        taken.every((other) => Math.abs(other.y - y) >= 10.5 || Math.abs(other.x - x) >= other.half + half),
    );
    if (!spot) continue;
    placed.set(item, spot);
    taken.push({ ...spot, half });
  }
  return placed;
}
