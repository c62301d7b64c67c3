import type { ComponentChildren, JSX } from "preact";
import type { ReplyEvent } from "../../generated/protocol";
import type { Player } from "../../session/player";
import { upTo } from "../../state/timed";
import { briefError, clip } from "../../state/words";
import { type Box, between, centreOf, edgeTowards, type Layout, trimmed } from "./layout";
import { Pill, type Tone } from "./link";

interface ClientProps {
  player: Player;
  layout: Layout;
}

/** The client, with its latest request and what became of it. */
export function Client({ player, layout }: ClientProps): JSX.Element {
  const [now, { history, outline, world }] = [player.cursor.value, player.scene.value];
  const [request] = upTo(history.requests, now, 1);
  const reply = history.exchange(request?.id)?.reply;
  const box = layout.client;
  const seat = request && layout.seats.get(request.member);
  const centre = centreOf(box);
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
    // Once it has done its work the wire goes, if it may cross other things or a later command has begun.
    const outdated = (upTo(outline.activity, now, 2).findLast(({ busy }) => busy)?.t ?? 0) > (answered?.t ?? now);
    const crosses =
      seat.label === "left" || box.y > seat.y + seat.radius || [...layout.seats.values()].some(({ x }) => x < seat.x);
    const retracted = answered && progress === 1 && (outdated || crosses || world.clusters.length > 1);
    wire = retracted ? (
      <Pill
        at={{ x: centre.x, y: box.y + box.height + 24 > layout.height ? box.y - 13 : box.y + box.height + 13 }}
        text={text}
        tone={tone}
      />
    ) : (
      <>
        <line class={`wire ${tone}`} x1={from.x} y1={from.y} x2={to.x} y2={to.y} />
        <Pill at={between(from, to, share)} text={text} tone={tone} />
      </>
    );
  }
  const name = request?.client ?? (world.clusters[0]?.product === "consul" ? "consul" : "etcdctl");
  const doing = request && `${clip(request.label.split(" ")[0] ?? "", 8)} → ${clip(request.member, 7)}`;
  return (
    <ClientBox box={box} name={name} doing={doing ?? "no request yet"}>
      {wire}
    </ClientBox>
  );
}

/** Where no request can be seen, the client's place goes to the bridge, if the trace comes through one. */
export function Observer({ player, layout }: ClientProps): JSX.Element | null {
  const remote = player.source.remote?.value;
  if (!remote) return null;
  return <ClientBox box={layout.client} name="bridge" doing={remote.allowsWrites ? "may write" : "only reads"} />;
}

interface ClientBoxProps {
  box: Box;
  name: string;
  doing: string;
  /** What is drawn behind the box. */
  children?: ComponentChildren;
}

function ClientBox({ box, name, doing, children }: ClientBoxProps): JSX.Element {
  const centre = centreOf(box);
  return (
    <g class="client">
      {children}
      <rect x={box.x} y={box.y} width={box.width} height={box.height} rx="8" />
      <text class="name" x={centre.x} y={centre.y - 2}>
        {name}
      </text>
      <text class="term" x={centre.x} y={centre.y + 13}>
        {doing}
      </text>
    </g>
  );
}

function outcomeOf({ gaveUp, unknown, error }: ReplyEvent): [string, Tone] {
  if (gaveUp) return ["? no answer", "warn"];
  if (unknown) return ["? unknown", "warn"];
  if (!error) return ["✓ ok", "good"];
  return [
    `✕ ${/compacted|future revision|timed out|No cluster leader/.exec(error)?.[0] ?? clip(briefError(error), 14)}`,
    "bad",
  ];
}
