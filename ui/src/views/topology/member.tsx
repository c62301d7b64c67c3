import type { JSX, SVGAttributes } from "preact";
import type { PeersEvent } from "../../generated/protocol";
import type { Player } from "../../session/player";
import { clip, learnerOf } from "../../state/words";
import { isLeader, isUp, type MemberState } from "../../state/world";
import { pickable, type Target } from "./fault-menu";
import type { Layout, Seat } from "./layout";

interface MemberProps {
  member: MemberState;
  /** A check has found it to be the odd one out. */
  odd: boolean;
  /** Its cluster's configuration. */
  peers: PeersEvent | undefined;
  layout: Layout;
  onPick: (target: Target) => void;
}

export function Member({ member, odd, peers, layout, onPick }: MemberProps): JSX.Element | null {
  const seat = layout.seats.get(member.name);
  if (!seat) return null;
  const { name, process, role } = member;
  const standing = standingOf(member, peers, seat.radius > 21);
  const votes = peers?.voters?.includes(name) ?? true;
  const looks = [
    isUp(member) ? role?.role : process.status,
    odd && "odd",
    !votes && "voteless",
    seat.radius < 21 && "small",
  ]
    .filter(Boolean)
    .join(" ");
  const label = `${name}: ${standing}${odd ? ", differs from the others" : ""}`;
  return (
    <g class={`member ${looks}`} transform={`translate(${seat.x} ${seat.y})`} {...pickable(label, [name], onPick)}>
      <circle class="halo" r={seat.radius + 9} />
      <circle class="body" r={seat.radius} />
      <text class="name" y="-1" style={name.length > 4 ? { fontSize: "10.5px" } : undefined}>
        {clip(name, 8)}
      </text>
      <text class="term" y={seat.radius < 21 ? 10 : 12}>
        {seat.radius < 21 ? "t" : "term "}
        {role?.term ?? 0}
      </text>
      <text class="standing" {...labelPlace(seat)}>
        {odd || process.status === "crashed" ? "✕ " : isLeader(member) ? "★ " : ""}
        {standing}
      </text>
    </g>
  );
}

function standingOf(member: MemberState, peers: PeersEvent | undefined, roomy: boolean): string {
  const { name, process, product, role, store } = member;
  const site = process.site && process.site !== process.cluster ? `@${clip(process.site, 10)}` : undefined;
  const outside = peers?.learners?.includes(name) ? learnerOf(product) : !peers?.voters?.includes(name) && "not a peer";
  const progress = roomy && store && `${product === "consul" ? "index" : "rev"} ${store.revision}`;
  const down = process.status === "stopped" && outside === "not a peer" && peers?.voters ? "removed" : process.status;
  const parts = isUp(member)
    ? [(role?.role === "follower" && outside) || role?.role, site ?? progress]
    : [down, process.panic ? "panic" : process.wiped ? "wiped" : site];
  return parts.filter(Boolean).join(" · ");
}

function labelPlace({ label, radius }: Seat): SVGAttributes<SVGTextElement> {
  const away = radius + 11;
  return {
    above: { y: -away },
    below: { y: away + 8 },
    left: { x: -away, y: 4, style: { textAnchor: "end" } },
    right: { x: away, y: 4, style: { textAnchor: "start" } },
  }[label];
}

/** A ring round each member that runs down to its election. */
export function Countdowns({ player, layout }: { player: Player; layout: Layout }): JSX.Element {
  const now = player.cursor.value;
  return (
    <g class="countdowns">
      {[...player.scene.value.world.members.values()].map(({ name, timer }) => {
        const seat = layout.seats.get(name);
        if (!seat || !timer?.timeout) return null;
        const left = Math.max(timer.t + timer.remaining - now, 0) / timer.timeout;
        return (
          <circle
            key={name}
            class={left < 0.3 ? "late" : undefined}
            r={seat.radius + 5}
            pathLength={1}
            stroke-dasharray={`${left.toFixed(3)} 1`}
            transform={`translate(${seat.x} ${seat.y}) rotate(-90)`}
          />
        );
      })}
    </g>
  );
}
