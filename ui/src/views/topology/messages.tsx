import type { ComponentChildren, JSX } from "preact";
import type { GateEvent, MessageEvent } from "../../generated/protocol";
import { lessMotion } from "../../session/media";
import type { Player } from "../../session/player";
import { messageWordings } from "../../state/plain-words";
import { describeMessage, isTermNotice } from "../../state/tell-messages";
import { count } from "../../state/words";
import { afterglow } from "../../state/world";
import { type Framing, shows } from "../framing";
import { addressOf, concerns, gateOf, heldAt, sentAt } from "../message/address";
import { deliveryOf } from "../message/delivery";
import { labelOf } from "../message/labels";
import { openMessage } from "../message/open";
import type { Annotations } from "./annotations";
import { type Label, pillSize, placeLabel } from "./labels";
import { type Box, between, type Layout, type Point, trimmed } from "./layout";
import { asButton } from "./picking";
import { Pill, type Tone } from "./pill";
import "./traffic.css";

interface MessagesProps {
  player: Player;
  layout: Layout;
  annotations: Annotations;
  framing?: Framing;
}

/** However fast the clock runs, a message stays on screen for about this many real milliseconds. */
const shortestSighting = 110;
const mostMessagesDrawn = 60;
/** A labelled message is drawn from and to this far outside a member, so that its label is never under one. */
const clearance = 30;

/** A message on its way, with the share of its flight that is behind it. */
interface Flight {
  message: MessageEvent;
  share: number;
  /** It flies too fast to be read or picked. */
  isBlurred: boolean;
}

/** The messages in flight, and those that wait at a gate. */
export function Messages({ player, layout, annotations, framing }: MessagesProps): JSX.Element {
  const pinned = annotations.messages.map(({ message }) => addressOf(message));
  // A step often ends while the last answers are on their way, which are no part of its point.
  const isAtPoint = framing?.caption !== undefined && !player.playing.value;
  const flights = flightsAt(player, layout).filter(
    ({ message }) => !isAtPoint || message.kind === "snapshot" || pinned.includes(addressOf(message)),
  );
  const isStill = lessMotion.value || !player.playing.value;
  // Snapshots often fly together, and then their labels look for room even in motion.
  const isCrowded = flights.filter(({ message }) => message.kind === "snapshot").length > 1;
  const taken = [...annotations.taken];
  const wordingsOf = ({ message, isBlurred }: Flight): string[] => {
    if (message.kind === "heartbeat" || isBlurred) return [];
    const mark = message.lost ? " ✕" : "";
    if (!framing) return [labelOf(message) + mark];
    // A message that a step is about has its words already, and at rest no other competes with it.
    const isQuiet = pinned.includes(addressOf(message)) || (isStill && pinned.length > 0) || !shows(framing, "terms");
    return isQuiet
      ? []
      : messageWordings(message)
          .slice(-1)
          .map((words) => words + mark);
  };
  const drawn = new Map<string, JSX.Element | null>();
  for (const flight of flights) {
    const looksForRoom = isStill || (isCrowded && flight.message.kind === "snapshot");
    const place = placeOf(flight, wordingsOf(flight), layout, looksForRoom ? taken : undefined);
    const key = addressOf(flight.message);
    drawn.set(key, place && <Flying key={key} player={player} flight={flight} {...place} />);
  }
  return (
    <g class="messages">
      {[...drawn.values()]}
      {annotations.held.map(({ gate, label }) => (
        <Parked key={`${gate.from} ${gate.to}`} player={player} gate={gate} label={label} />
      ))}
    </g>
  );
}

function flightsAt(player: Player, { seats }: Layout): Flight[] {
  const now = player.cursor.value;
  const scene = player.scene.value;
  const { world } = scene;
  const stretch = player.playing.value ? Math.min(player.rate * shortestSighting * 1000, afterglow * 0.4) : 0;
  // A snapshot can fly for so long that any number of heartbeats set out after it.
  const recent = [
    ...world.messages.slice(-mostMessagesDrawn).filter(({ kind }) => kind !== "snapshot"),
    ...world.messages.filter(({ kind }) => kind === "snapshot"),
  ];
  return recent.flatMap((message) => {
    const flight = Math.max(message.flight, stretch);
    // An answer waits until its stretched question has arrived.
    const share = (now - sentAt(message) - (message.answer ? flight - message.flight : 0)) / flight;
    if (!seats.has(message.from) || !seats.has(message.to) || share < 0 || share >= 1) return [];
    if (gateOf(world, message)?.held && deliveryOf(scene, message, now).state === "held") return [];
    // A snapshot is rare and large, so it keeps its label at any speed.
    const isBlurred = message.kind !== "snapshot" && stretch > 4 * message.flight;
    if (lessMotion.value && (message.kind === "heartbeat" || isBlurred)) return [];
    return [{ message, share, isBlurred }];
  });
}

interface Place {
  at: Point;
  /** With no text it is a dot. */
  text: string | undefined;
  way: [Point, Point];
}

/** With `taken`, a label keeps off all else, and becomes a dot if it cannot. */
function placeOf(flight: Flight, wordings: string[], layout: Layout, taken: Box[] | undefined): Place | null {
  const { message } = flight;
  const from = layout.seats.get(message.from);
  const to = layout.seats.get(message.to);
  if (!from || !to) return null;
  const way = trimmed(from, to, from.radius + 9, to.radius + 9);
  const ends = wordings.length > 0 ? trimmed(from, to, from.radius + clearance, to.radius + clearance) : way;
  const share = lessMotion.value ? 0.5 : Math.min(flight.share, message.lost ? 0.4 : 1);
  const at = between(...ends, share);
  if (!taken) return { at, text: wordings[0], way };
  const label = placeLabel({ ends, share, wordings, reach: "near" }, taken, layout);
  return { at: label?.at ?? at, text: label?.text, way };
}

function Flying({ player, flight, at, text, way }: Place & { player: Player; flight: Flight }): JSX.Element {
  const { message, share, isBlurred } = flight;
  const isSnapshot = message.kind === "snapshot";
  const isBeat = message.kind === "heartbeat";
  const label = isBlurred ? undefined : `Message: ${describeMessage(message)}`;
  return (
    <g
      class={isSnapshot ? "snapshot" : undefined}
      opacity={message.lost && !lessMotion.value ? Math.min(1, 2 - 2 * share) : 1}
    >
      {isSnapshot && <line x1={way[0].x} y1={way[0].y} x2={way[1].x} y2={way[1].y} />}
      <Handle player={player} messages={[message]} at={at} text={text} label={label}>
        {text === undefined ? (
          <circle class={isBeat ? "beat" : "beat busy"} cx={at.x} cy={at.y} r={message.answer ? 3.5 : 5} />
        ) : (
          <Pill at={at} text={text} tone={toneOf(message)} />
        )}
      </Handle>
    </g>
  );
}

/** The messages that a gate holds, waiting short of their receiver. */
function Parked({ player, gate, label }: { player: Player; gate: GateEvent; label: Label }): JSX.Element {
  const { at, text } = label;
  const name = `${count(gate.held ?? 0, "message")} from ${gate.from} to ${gate.to} held`;
  return (
    <Handle player={player} messages={heldAt(gate)} at={at} text={text} label={name} parked>
      <Pill at={at} text={text} tone="warn" />
    </Handle>
  );
}

interface HandleProps {
  player: Player;
  /** What it stands for. */
  messages: MessageEvent[];
  at: Point;
  text: string | undefined;
  /** With no label it goes by too fast to be picked. */
  label: string | undefined;
  parked?: boolean;
  children: ComponentChildren;
}

/** Makes a drawn message a button, and shows how it relates to the selection. */
function Handle({ player, messages, at, text = "", label, parked, children }: HandleProps): JSX.Element {
  const [selection, { world }] = [player.selection.value, player.scene.value];
  const entry = selection && "entry" in selection ? selection.entry : undefined;
  const chosen = selection && "message" in selection ? addressOf(selection.message) : undefined;
  const followed = entry && messages.find((message) => concerns(world, message, entry));
  const opened = chosen ? messages.find((message) => addressOf(message) === chosen) : undefined;
  const open = (): void => {
    const message = followed ?? opened ?? messages[0];
    if (message) openMessage(player, message);
  };
  const classes = [
    label && "traffic-button",
    parked && "traffic-parked",
    opened && "traffic-open",
    entry && (followed ? "traffic-followed" : "traffic-aside"),
  ];
  const width = text ? pillSize(text).width + 6 : 24;
  // One that moves would be gone before a click ended, or from under the keyboard's focus.
  const still = parked || !player.playing.value;
  return (
    <g
      class={classes.filter(Boolean).join(" ")}
      {...(label && still ? asButton(label, open) : {})}
      onPointerDown={label && !still ? open : undefined}
    >
      <rect class="traffic-ring" x={at.x - width / 2} y={at.y - 13} width={width} height="26" rx="13" />
      {children}
    </g>
  );
}

export function toneOf(message: MessageEvent): Tone {
  const { refused, lost, answer, kind } = message;
  if (refused || lost) return "bad";
  if (isTermNotice(message)) return "warn";
  if (answer) return "good";
  return kind === "commit" || kind === "confirm" ? "plain" : "accent";
}
