import type { JSX, SVGAttributes } from "preact";
import type { Player } from "../../session/player";
import { clip } from "../../state/words";
import { isLeader, isUp, type MemberState } from "../../state/world";
import { pickable, type Target } from "./fault-menu";
import type { Layout, Seat } from "./layout";

interface MemberProps {
  member: MemberState;
  /** A check has found it to be the odd one out. */
  odd: boolean;
  layout: Layout;
  onPick: (target: Target) => void;
}

export function Member({ member, odd, layout, onPick }: MemberProps): JSX.Element | null {
  const seat = layout.seats.get(member.name);
  if (!seat) return null;
  const { name, process, role } = member;
  const standing = standingOf(member, seat.radius > 21);
  const looks = [isUp(member) ? role?.role : process.status, odd && "odd"].filter(Boolean).join(" ");
  const label = `${name}: ${standing}${odd ? ", differs from the others" : ""}`;
  return (
    <g class={`member ${looks}`} transform={`translate(${seat.x} ${seat.y})`} {...pickable(label, [name], onPick)}>
      <circle class="halo" r={seat.radius + 9} />
      <circle class="body" r={seat.radius} />
      <text class="name" y="-1" style={name.length > 4 ? { fontSize: "10.5px" } : undefined}>
        {clip(name, 8)}
      </text>
      <text class="term" y="12">
        term {role?.term ?? 0}
      </text>
      <text class="standing" {...labelPlace(seat)}>
        {odd || process.status === "crashed" ? "✕ " : isLeader(member) ? "★ " : ""}
        {standing}
      </text>
    </g>
  );
}

function standingOf(member: MemberState, roomy: boolean): string {
  const { process, role, store } = member;
  const site = process.site && `@${clip(process.site, 10)}`;
  const parts = isUp(member)
    ? [role?.role, site ?? (roomy && store && `rev ${store.revision}`)]
    : [process.status, process.panic ? "panic" : process.wiped ? "wiped" : site];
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
