import type { JSX } from "preact";
import { lessMotion } from "../../session/media";
import type { Player } from "../../session/player";
import { hindranceOf, isUp, type MemberState } from "../../state/world";
import { type Framing, lightsMember, shows } from "../framing";
import { classes } from "../shared/classes";
import { termClass } from "../shared/terms";
import { type Font, fitting, fittingName, smallestFont } from "../shared/text";
import { type Layout, labelBox, ringRadius, type Seat } from "./layout";
import { type MemberWords, wordsFor } from "./member-words";
import { asButton, pickable, type Target } from "./picking";
import { lineHeightOf, nameFont, type Style } from "./styles";
import type { Survey } from "./survey";

interface MemberProps {
  member: MemberState;
  cluster: Survey;
  /** The broken checks that name it. */
  broken: string[];
  selected: boolean;
  layout: Layout;
  framing?: Framing;
  /** What is known of a real member. */
  seen?: [standing: string, detail?: string];
  /** Picking it opens the menu of faults. */
  hasMenu: boolean;
  onPick: (target: Target) => void;
}

export function Member(props: MemberProps): JSX.Element | null {
  const { member, cluster, broken, selected, layout, framing, hasMenu, onPick } = props;
  const { name, process, role } = member;
  const seat = layout.seats.get(name);
  if (!seat) return null;
  const { radius } = seat;
  const words = wordsFor(props, layout.style);
  const named = framing?.subject.members ?? [];
  const isSubject = named.includes(name);
  const looks = classes(
    "member",
    isUp(member) ? shows(framing, "terms") && role?.role : process.status,
    termClass(role?.term ?? 0),
    broken.length > 0 && "odd",
    cluster.peers?.voters?.includes(name) === false && "voteless",
    isUp(member) && (hindranceOf(member) !== undefined || cluster.outvoted.has(name)) && "hindered",
    selected && "selected",
    // To light every member would single out none.
    isSubject && [...layout.seats.keys()].some((other) => !named.includes(other)) && "subject",
    lightsMember(framing, name) && "lit",
  );
  const button = hasMenu
    ? pickable(words.spoken, [name], onPick)
    : asButton(words.spoken, (element) => onPick({ members: [name], element }));
  const font = nameFont(name, layout.style.radius);
  return (
    <g class={looks} transform={`translate(${seat.x} ${seat.y})`} {...button}>
      <circle class="halo" r={ringRadius(seat) + 2} />
      <circle class="body" r={radius} data-subject={isSubject ? name : undefined} />
      <Face name={name} font={font} terms={layout.style.hasRoles ? words.terms : []} style={layout.style} />
      <MemberLabel name={font ? undefined : name} words={words} seat={seat} style={layout.style} />
      {!layout.style.hasRoles && words.badge && (
        <g class="member-badge" transform={`translate(${radius} ${-radius - 1})`}>
          <circle r="7.5" />
          <text y="4.2">{words.badge}</text>
        </g>
      )}
    </g>
  );
}

/** What is written inside a member: its name if that fits, and its term. */
function Face({ name, font, terms, style }: { name: string; font?: Font; terms: string[]; style: Style }): JSX.Element {
  const termSize = style.radius > 33 ? 14 : style.radius > 27 ? 13 : smallestFont;
  const hasBoth = font !== undefined && terms.length > 0;
  return (
    <>
      {font && (
        <text
          class="name"
          y={hasBoth ? -2 : font.size * 0.35}
          font-size={font.size}
          font-weight={font.bold ? 700 : 400}
        >
          {name}
        </text>
      )}
      {terms.length > 0 && (
        <text class="term" y={font ? font.size * 0.25 + termSize * 0.95 - 2 : termSize * 0.35} font-size={termSize}>
          {fitting(terms, style.radius * (font ? 1.6 : 1.9), { size: termSize })}
        </text>
      )}
    </>
  );
}

interface MemberLabelProps {
  /** The name, if it is too long to go inside. */
  name: string | undefined;
  words: MemberWords;
  seat: Seat;
  style: Style;
}

function MemberLabel({ name, words, seat, style }: MemberLabelProps): JSX.Element | null {
  const box = labelBox({ ...seat, x: 0, y: 0 });
  if (!box) return null;
  const size = style.fontSize;
  const lines = [
    { kind: "name outside", text: name && fittingName(name, box.width, { size, bold: true }) },
    { kind: "standing", text: style.hasRoles && fitting(words.standings, box.width + 2, { size, bold: words.isBold }) },
    { kind: "detail", text: style.hasRoles && fitting(words.details, box.width + 2, { size }) },
  ].filter(({ text }) => text);
  const height = lines.length * lineHeightOf(style);
  const top = { above: box.y + box.height - height, below: box.y }[seat.label as string] ?? -height / 2;
  const x = { left: box.x + box.width, right: box.x }[seat.label as string] ?? 0;
  return (
    <g class={classes("member-label", `at-${seat.label}`, words.isBold && "strong")} font-size={size}>
      {/* A click between the member and its label counts too. */}
      <line class="reach" x2={x} y2={top + height / 2} />
      {lines.map(({ kind, text }, line) => (
        <text key={kind} class={kind} x={x} y={top + line * lineHeightOf(style) + size}>
          {text}
        </text>
      ))}
    </g>
  );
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
            stroke-width={Math.max(seat.radius / 9, 1.75)}
            stroke-dasharray={`${shown.toFixed(3)} 1`}
            transform={`translate(${seat.x} ${seat.y}) rotate(-90)`}
          />
        );
      })}
    </g>
  );
}
