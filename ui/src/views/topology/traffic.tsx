import type { JSX } from "preact";
import type { MessageEvent, ReplyEvent } from "../../generated/protocol";
import type { Player } from "../../session/player";
import { upTo } from "../../state/timed";
import { briefError, clip } from "../../state/words";
import { afterglow } from "../../state/world";
import { between, edgeTowards, type Layout, type Point, trimmed } from "./layout";
import { Pill, type Tone } from "./link";

interface TrafficProps {
  player: Player;
  layout: Layout;
}

/** However fast the clock runs, a message stays on screen for about this many real milliseconds. */
const shortestSighting = 110;
const mostMessagesDrawn = 60;
/** A message is drawn from and to this far outside a member, so that its label is never under one. */
const clearance = 30;

export function Messages({ player, layout }: TrafficProps): JSX.Element {
  const now = player.cursor.value;
  const stretch = player.playing.value ? Math.min(player.pace.rate * shortestSighting * 1000, afterglow * 0.4) : 0;
  const { messages } = player.scene.value.world;
  // A snapshot can fly for so long that any number of heartbeats set out after it.
  const drawn = [
    ...messages.slice(-mostMessagesDrawn).filter(({ kind }) => kind !== "snapshot"),
    ...messages.filter(({ kind }) => kind === "snapshot"),
  ];
  return (
    <g class="messages">
      {drawn.map((message) => {
        const [from, to] = [layout.seats.get(message.from), layout.seats.get(message.to)];
        const flight = Math.max(message.flight, stretch);
        // An answer waits until its stretched question has arrived.
        const share = (now - message.t - (message.answer ? flight - message.flight : 0)) / flight;
        if (!from || !to || share < 0 || share >= 1) return null;
        const beat = message.kind === "heartbeat";
        const [start, end] = trimmed(
          from,
          to,
          from.radius + (beat ? 0 : clearance),
          to.radius + (beat ? 0 : clearance),
        );
        const at = between(start, end, message.lost ? Math.min(share, 0.4) : share);
        // A snapshot is rare and large. It keeps its label at any speed, and marks its whole way.
        const isSnapshot = message.kind === "snapshot";
        const way = trimmed(from, to, from.radius + 9, to.radius + 9);
        return (
          <g
            class={isSnapshot ? "snapshot" : undefined}
            key={message}
            opacity={message.lost ? Math.min(1, 2 - 2 * share) : 1}
          >
            {isSnapshot && <line x1={way[0].x} y1={way[0].y} x2={way[1].x} y2={way[1].y} />}
            {beat || (!isSnapshot && stretch > 4 * message.flight) ? (
              <circle class={beat ? "beat" : "beat busy"} cx={at.x} cy={at.y} r={message.answer ? 2.5 : 4} />
            ) : (
              <Pill at={at} text={labelOf(message) + (message.lost ? " ✕" : "")} tone={toneOf(message)} />
            )}
          </g>
        );
      })}
    </g>
  );
}

function labelOf({ kind, answer, refused, why = "", index = 0, count = 0 }: MessageEvent): string {
  if (refused) return "✕ no";
  if (kind === "forward") return answer ? "answer" : clip(why, 14);
  if (answer && kind === "read") return `wait for ${index}`;
  if (answer) return kind === "append" ? `✓ has ${index}` : kind.endsWith("vote") ? "✓ yes" : "✓";
  const labels: Partial<Record<MessageEvent["kind"], string>> = {
    append: count > 1 ? `entries ${index - count + 1}–${index}` : `entry ${index}`,
    commit: `commit ${index}`,
    snapshot: `snapshot to ${index}`,
    "pre-vote": "pre-vote?",
    vote: "vote?",
    read: "read index?",
    confirm: "still leader?",
    transfer: "take over",
  };
  return labels[kind] ?? kind;
}

function toneOf({ refused, lost, answer, kind }: MessageEvent): Tone {
  if (refused || lost) return "bad";
  if (answer) return "good";
  return kind === "commit" || kind === "confirm" ? "plain" : "accent";
}

/** The client, with its latest request and what became of it. */
export function Client({ player, layout }: TrafficProps): JSX.Element {
  const [now, { history, world }] = [player.cursor.value, player.scene.value];
  const [request] = upTo(history.requests, now, 1);
  const reply = history.exchange(request?.id)?.reply;
  const box = layout.client;
  const seat = request && layout.seats.get(request.member);
  const centre: Point = { x: box.x + box.width / 2, y: box.y + box.height / 2 };
  let wire: JSX.Element | undefined;
  if (request && seat) {
    const door = edgeTowards(box, seat);
    const [from, to] = trimmed(door, seat, 0, seat.radius + 7);
    const answered = reply && reply.t <= now ? reply : undefined;
    // It rests near the client, where no member can be in the way.
    const rest = Math.min(0.5, 62 / Math.hypot(to.x - from.x, to.y - from.y));
    const [text, tone] = answered ? outcomeOf(answered) : [clip(request.label, 16), "accent" as const];
    const progress = Math.min(
      1,
      answered ? (now - answered.t + 1) / (answered.flight + 1) : (now - request.t) / request.flight,
    );
    const share = rest + (Math.max(rest, 0.72) - rest) * (answered ? 1 - progress : progress);
    // Among several clusters the wire must cross other things, so it goes once it has done its work.
    const retracted = answered && progress === 1 && world.clusters.length > 1;
    wire = retracted ? (
      <Pill at={{ x: centre.x, y: box.y + box.height + 13 }} text={text} tone={tone} />
    ) : (
      <>
        <line class={`wire ${tone}`} x1={from.x} y1={from.y} x2={to.x} y2={to.y} />
        <Pill at={between(from, to, share)} text={text} tone={tone} />
      </>
    );
  }
  return (
    <g class="client">
      {wire}
      <rect x={box.x} y={box.y} width={box.width} height={box.height} rx="8" />
      <text class="name" x={centre.x} y={centre.y - 2}>
        {request?.client ?? (world.clusters[0]?.product === "consul" ? "consul" : "etcdctl")}
      </text>
      <text class="term" x={centre.x} y={centre.y + 13}>
        {request ? `${clip(request.label.split(" ")[0] ?? "", 8)} → ${clip(request.member, 7)}` : "no request yet"}
      </text>
    </g>
  );
}

function outcomeOf({ gaveUp, error }: ReplyEvent): [string, Tone] {
  if (gaveUp) return ["? no answer", "warn"];
  if (!error) return ["✓ ok", "good"];
  return [
    `✕ ${/compacted|future revision|timed out|No cluster leader/.exec(error)?.[0] ?? clip(briefError(error), 14)}`,
    "bad",
  ];
}
