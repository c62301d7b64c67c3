import type { JSX, SVGAttributes } from "preact";
import type { PeersEvent } from "../../generated/protocol";
import { lessMotion } from "../../session/media";
import type { Player } from "../../session/player";
import { learnerOf } from "../../state/words";
import { hindranceOf, isLeader, isUp, type MemberState } from "../../state/world";
import { type Layout, labelBox, ringRadius, type Seat } from "./layout";
import { asButton, pickable, type Target } from "./picking";
import { fitting, fittingName, textWidth } from "./text";

interface MemberProps {
  member: MemberState;
  /** A check has found it to be the odd one out. */
  odd: boolean;
  /** A partition has left it on a side with no quorum. */
  cutOff: boolean;
  selected: boolean;
  /** Its cluster's configuration. */
  peers: PeersEvent | undefined;
  layout: Layout;
  /** What is known of a real member. */
  seen?: [standing: string, detail?: string];
  /** Picking it opens the menu of faults. */
  hasMenu: boolean;
  onPick: (target: Target) => void;
}

export function Member({
  member,
  odd,
  cutOff,
  selected,
  peers,
  layout,
  seen,
  hasMenu,
  onPick,
}: MemberProps): JSX.Element | null {
  const seat = layout.seats.get(member.name);
  if (!seat) return null;
  const { name, process, role } = member;
  const { radius } = seat;
  const [standing, detail] = seen ?? standingOf(member, peers, cutOff);
  const full = detail ? `${standing} · ${detail}` : standing;
  // The panic check names a member too, and says nothing of its data.
  const label = `${name}: ${full}${odd && !process.panic ? ", differs from the others" : ""}`;
  const term = seen ? (isUp(member) && role?.term) || "?" : (role?.term ?? 0);
  const votes = peers?.voters?.includes(name) ?? true;
  const looks = [
    isUp(member) ? role?.role : process.status,
    odd && "odd",
    !votes && "voteless",
    cutOff && "cut-off",
    isUp(member) && hindranceOf(member) && "hindered",
    selected && "selected",
  ];
  const mark = odd || process.status === "crashed" ? "✕" : isLeader(member) ? "★" : "";
  // A revision is shown for all the members or for none, so it waits for the roomiest labels.
  const hindrance = isUp(member) && hindranceOf(member);
  const wordings = [radius > 21 || cutOff || hindrance || !isUp(member) ? full : standing, hindrance || standing].map(
    (text) => `${mark} ${text}`.trim(),
  );
  const badge = mark || badges[isUp(member) ? (role?.role ?? "") : process.status];
  const [tiny, labelSize] = [seat.label === "none", radius > 21 ? 11.5 : radius > 17 ? 11 : 10];
  const room = 2 * radius - (tiny ? 1 : 5);
  const nameSize =
    (radius > 17 ? [14, 12, 10.5] : tiny ? [10.5] : [12, 10.5]).find((size) => textWidth(name, size) <= room) ?? 9.5;
  return (
    <g
      class={`member ${looks.filter(Boolean).join(" ")}`}
      transform={`translate(${seat.x} ${seat.y})`}
      {...(hasMenu
        ? pickable(label, [name], onPick)
        : asButton(label, (element) => onPick({ members: [name], element })))}
    >
      <circle class="halo" r={ringRadius(seat) + (radius > 17 ? 3 : 2)} />
      <circle class="body" r={radius} />
      <text class="name" y={tiny ? 3.6 : -1} style={{ fontSize: `${nameSize}px` }}>
        {fittingName(name, room, nameSize)}
      </text>
      {!tiny && (
        <>
          <text class="term" y={radius > 17 ? 12 : 10}>
            {fitting([`term ${term}`, `t${term}`], radius > 17 ? 2 * radius - 8 : 26, 10)}
          </text>
          <text class="standing" {...labelPlace(seat, labelSize)}>
            {fitting([...wordings, standing], seat.labelWidth + 4, labelSize)}
          </text>
        </>
      )}
      {tiny && badge && (
        <g class="member-badge" transform={`translate(${radius - 2} ${2 - radius})`}>
          <circle r="6.5" />
          <text y="3.4">{badge}</text>
        </g>
      )}
    </g>
  );
}

/** What stands for the label of a member too small to have one. */
const badges: Record<string, string> = {
  candidate: "?",
  "pre-candidate": "?",
  paused: "‖",
  stopped: "–",
  unreachable: "!",
};

function standingOf(member: MemberState, peers: PeersEvent | undefined, cutOff: boolean): [string, string?] {
  const { name, process, product, role, store } = member;
  const outside = peers?.learners?.includes(name) ? learnerOf(product) : !peers?.voters?.includes(name) && "not a peer";
  if (isUp(member)) {
    const progress = store && `${product === "consul" ? "index" : "rev"} ${store.revision}`;
    return [
      (role?.role === "follower" && outside) || (role?.role ?? ""),
      hindranceOf(member) ?? (cutOff ? "cut off" : progress),
    ];
  }
  const down = process.status === "stopped" && outside === "not a peer" && peers?.voters ? "removed" : process.status;
  return [down, process.panic ? "panic" : process.wiped ? "wiped" : undefined];
}

function labelPlace(seat: Seat, fontSize: number): SVGAttributes<SVGTextElement> {
  const { x = 0, y = 0, width = 0 } = labelBox({ ...seat, x: 0, y: 0 }) ?? {};
  const [at, textAnchor] =
    seat.label === "left" ? [x + width, "end"] : seat.label === "right" ? [x, "start"] : [0, "middle"];
  return { x: at, y: y + 10.5, style: { textAnchor, fontSize: `${fontSize}px` } };
}

const stillSteps = 4;

/** A ring round each member that runs down to its election. */
export function Countdowns({ player, layout }: { player: Player; layout: Layout }): JSX.Element {
  const now = player.cursor.value;
  return (
    <g class="countdowns">
      {[...player.scene.value.world.members.values()].map(({ name, timer }) => {
        const seat = layout.seats.get(name);
        if (!seat || !timer?.timeout) return null;
        const left = Math.max(timer.t + timer.remaining - now, 0) / timer.timeout;
        const shown = lessMotion.value ? Math.ceil(left * stillSteps) / stillSteps : left;
        return (
          <circle
            key={name}
            class={left < 0.3 ? "late" : undefined}
            r={ringRadius(seat)}
            pathLength={1}
            stroke-width={seat.radius > 17 ? 2.5 : 1.75}
            stroke-dasharray={`${shown.toFixed(3)} 1`}
            transform={`translate(${seat.x} ${seat.y}) rotate(-90)`}
          />
        );
      })}
    </g>
  );
}
