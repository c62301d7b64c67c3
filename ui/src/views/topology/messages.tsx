import type { ComponentChildren, JSX } from "preact";
import type { GateEvent, MessageEvent } from "../../generated/protocol";
import { lessMotion } from "../../session/media";
import type { Player } from "../../session/player";
import { describeMessage } from "../../state/tell-messages";
import { count } from "../../state/words";
import { afterglow } from "../../state/world";
import { addressOf, concerns, gateOf, heldAt, sentAt } from "../message/address";
import { deliveryOf } from "../message/delivery";
import { labelOf } from "../message/labels";
import { openMessage } from "../message/open";
import type { Size } from "../shared/use-size";
import { regionHeader } from "./arrange";
import {
  type Box,
  between,
  boxAround,
  bridgeLabel,
  type Layout,
  labelBox,
  overlap,
  type Point,
  trimmed,
} from "./layout";
import { faultOf, hasLabel, Pill, pillWidth, type Tone } from "./link";
import { asButton } from "./picking";
import "./traffic.css";

interface MessagesProps {
  player: Player;
  layout: Layout;
}

/** However fast the clock runs, a message stays on screen for about this many real milliseconds. */
const shortestSighting = 110;
const mostMessagesDrawn = 60;
/** A message is drawn from and to this far outside a member, so that its label is never under one. */
const clearance = 30;
/** A label that stands still moves up or down by the first of these that clears all else, or becomes a dot. */
const sidesteps = [0, -22, 22];

export function Messages({ player, layout }: MessagesProps): JSX.Element {
  const [now, scene, playing] = [player.cursor.value, player.scene.value, player.playing.value];
  const stretch = playing ? Math.min(player.rate * shortestSighting * 1000, afterglow * 0.4) : 0;
  const { world } = scene;
  // A snapshot can fly for so long that any number of heartbeats set out after it.
  const recent = [
    ...world.messages.slice(-mostMessagesDrawn).filter(({ kind }) => kind !== "snapshot"),
    ...world.messages.filter(({ kind }) => kind === "snapshot"),
  ];
  const atRest = lessMotion.value || !playing;
  // Snapshots often fly together, and then their labels look for room even in motion.
  const crowded = recent.filter(({ kind, t, flight }) => kind === "snapshot" && t + flight > now).length > 1;
  const taken = atRest || crowded ? obstaclesIn(layout) : [];
  const drawn = new Map<string, JSX.Element>();
  // Labels choose their places before dots do.
  if (atRest) recent.sort((a, b) => Number(a.kind === "heartbeat") - Number(b.kind === "heartbeat"));
  for (const message of recent) {
    const [from, to] = [layout.seats.get(message.from), layout.seats.get(message.to)];
    const flight = Math.max(message.flight, stretch);
    // An answer waits until its stretched question has arrived.
    const share = (now - sentAt(message) - (message.answer ? flight - message.flight : 0)) / flight;
    if (!from || !to || share < 0 || share >= 1) continue;
    if (gateOf(world, message)?.held && deliveryOf(scene, message, now).state === "held") continue;
    const [beat, isSnapshot] = [message.kind === "heartbeat", message.kind === "snapshot"];
    // A snapshot is rare and large. It keeps its label at any speed, and marks its whole way.
    const blurred = !isSnapshot && stretch > 4 * message.flight;
    const gap = beat ? 9 : clearance;
    const [start, end] = trimmed(from, to, from.radius + gap, to.radius + gap);
    if (lessMotion.value && (beat || blurred)) continue;
    let text = beat || blurred ? undefined : labelOf(message) + (message.lost ? " ✕" : "");
    const middle = between(from, to, 0.5);
    let at = lessMotion.value ? middle : between(start, end, message.lost ? Math.min(share, 0.4) : share);
    if (atRest || (isSnapshot && crowded)) {
      if (hasLabel(world, message.from, message.to)) taken.push(boxAround(middle, bridgeLabel));
      const spot = text && makeRoom(at, middle, { width: pillWidth(text), height: 20 }, taken);
      if (!spot) text = undefined;
      at = spot || makeRoom(at, middle, { width: 8, height: 8 }, taken) || at;
    }
    const way = trimmed(from, to, from.radius + 9, to.radius + 9);
    const key = addressOf(message);
    drawn.set(
      key,
      <g
        key={key}
        class={isSnapshot ? "snapshot" : undefined}
        opacity={message.lost && !lessMotion.value ? Math.min(1, 2 - 2 * share) : 1}
      >
        {isSnapshot && <line x1={way[0].x} y1={way[0].y} x2={way[1].x} y2={way[1].y} />}
        <Handle
          player={player}
          messages={[message]}
          at={at}
          text={text}
          label={blurred ? undefined : `Message: ${describeMessage(message)}`}
        >
          {text === undefined ? (
            <circle class={beat ? "beat" : "beat busy"} cx={at.x} cy={at.y} r={message.answer ? 2.5 : 4} />
          ) : (
            <Pill at={at} text={text} tone={toneOf(message)} />
          )}
        </Handle>
      </g>,
    );
  }
  return (
    <g class="messages">
      {[...drawn.values()]}
      {[...world.gates].map(([link, gate]) => (
        <Parked key={link} player={player} layout={layout} gate={gate} />
      ))}
    </g>
  );
}

/** What a label must not cover. */
function obstaclesIn({ seats, wans, regions, boxes }: Layout): Box[] {
  return [
    ...[...seats.values()].flatMap((seat) => [
      boxAround(seat, { width: 2 * seat.radius - 6, height: 2 * seat.radius - 6 }),
      ...[labelBox(seat) ?? []].flat(),
    ]),
    ...wans.flatMap(({ label }) => (label ? boxAround(label, bridgeLabel) : [])),
    ...[...regions.map(({ box }) => box), ...boxes.values()].map((box) => ({ ...box, height: regionHeader })),
  ];
}

/** Takes the nearest free spot, so that each label can be read and picked. */
function makeRoom(at: Point, middle: Point, size: Size, taken: Box[]): Point | undefined {
  const spot = sidesteps
    .flatMap((step) => [0, 0.5, 1].map((share) => between(at, middle, share)).map(({ x, y }) => ({ x, y: y + step })))
    .find((point) => !taken.some((box) => overlap(box, boxAround(point, size))));
  if (spot) taken.push(boxAround(spot, size));
  return spot;
}

/** The messages that a gate holds, waiting short of their receiver. */
function Parked({ player, layout, gate }: MessagesProps & { gate: GateEvent }): JSX.Element | null {
  const [from, to] = [layout.seats.get(gate.from), layout.seats.get(gate.to)];
  if (!from || !to || !gate.held) return null;
  const { world } = player.scene.value;
  const shared = world.gates.get(`${gate.to} ${gate.from}`)?.held || faultOf(world, gate.from, gate.to);
  const roomy = Math.hypot(to.x - from.x, to.y - from.y) > (shared ? 270 : 160);
  const [text, gap] = roomy ? [`${gate.held} held`, 45] : [String(gate.held), 31];
  const [, at] = trimmed(from, to, from.radius + gap, to.radius + gap);
  const label = `${count(gate.held, "message")} from ${gate.from} to ${gate.to} held`;
  return (
    <Handle player={player} messages={heldAt(gate)} at={at} text={text} label={label} parked>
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
  const width = text ? pillWidth(text) + 6 : 24;
  // One that moves would be gone before a click ended, or from under the keyboard's focus.
  const still = parked || !player.playing.value;
  return (
    <g
      class={classes.filter(Boolean).join(" ")}
      {...(label && still ? asButton(label, open) : {})}
      onPointerDown={label && !still ? open : undefined}
    >
      <rect class="traffic-ring" x={at.x - width / 2} y={at.y - 12} width={width} height="24" rx="12" />
      {children}
    </g>
  );
}

function toneOf({ refused, lost, answer, kind }: MessageEvent): Tone {
  if (refused || lost) return "bad";
  if (answer) return "good";
  return kind === "commit" || kind === "confirm" ? "plain" : "accent";
}
