// Decides what is written over the layout: the clients' cards, the subject's messages, and the words on links.
import type { GateEvent, MessageEvent } from "../../generated/protocol";
import type { Scene } from "../../session/scene";
import { messageWordings } from "../../state/plain-words";
import type { World } from "../../state/world";
import type { Framing } from "../framing";
import { deliveryOf } from "../message/delivery";
import { type SubjectMessage, type SubjectRequest, subjectMessages } from "../subject";
import { placeClients, relayFor, type Wire, wireFor } from "./client-places";
import { type Label, obstaclesIn, placeLabel } from "./labels";
import { type Box, boxAround, type Layout, type Point, trimmed } from "./layout";
import { linkWordings } from "./link-words";
import type { DrawnLink } from "./survey";

export interface ClientCard extends Partial<SubjectRequest> {
  box: Box;
  wire?: Wire;
  /** If the request went to a client agent, its way on from there to a server. */
  relay?: Wire;
}

export interface PinnedMessage extends SubjectMessage {
  label: Label;
}

export interface Annotations {
  clients: ClientCard[];
  messages: PinnedMessage[];
  /** The count of the messages that wait at each gate. */
  held: { gate: GateEvent; label: Label }[];
  /** By "A B". */
  links: Map<string, Label>;
  /** All that a message in flight should keep its label off. */
  taken: Box[];
}

/** What there is to write. With no requests, the console still has the card of its client. */
interface Topics {
  requests: SubjectRequest[];
  links: DrawnLink[];
  framing?: Framing;
}

const arrows = ["→", "↘", "↓", "↙", "←", "↖", "↑", "↗"];
const arrowheadRoom = { width: 14, height: 14 };

/** The part of the line between two members that lies outside them. */
export function endsOf({ seats }: Layout, a: string, b: string): [Point, Point] | undefined {
  const from = seats.get(a);
  const to = seats.get(b);
  return from && to && trimmed(from, to, from.radius, to.radius);
}

/** The most important words choose their places first. A link's label is left out if it finds none. */
export function annotate(scene: Scene, layout: Layout, { requests, links, framing }: Topics): Annotations {
  const clients = cardsFor(scene, layout, requests, !framing);
  const taken = [...obstaclesIn(layout), ...clients.map(({ box }) => box)];
  const messages = framing ? pin(scene, layout, subjectMessages(scene, framing), taken) : [];
  const isPinned = (from: string, to: string): boolean =>
    messages.some(({ message }) => message.from === from && message.to === to);

  const held: Annotations["held"] = [];
  for (const gate of scene.world.gates.values()) {
    const ends = endsOf(layout, gate.from, gate.to);
    if (!ends || !gate.held || isPinned(gate.from, gate.to)) continue;
    const wordings = [`${gate.held} held`, String(gate.held)];
    const label = placeLabel({ ends, share: 0.7, wordings, reach: "anywhere" }, taken, layout);
    if (label) held.push({ gate, label });
  }

  return { clients, messages, held, links: labelLinks(scene.world, layout, links, taken), taken };
}

function labelLinks(world: World, layout: Layout, links: DrawnLink[], taken: Box[]): Map<string, Label> {
  const labels = new Map<string, Label>();
  const toldRules = new Set<string | undefined>();
  for (const { a, b, quiet } of links) {
    const ends = endsOf(layout, a, b);
    const { wordings, isRule } = linkWordings(world, a, b);
    // Each link with a rule has its barrier, so the same words are written only once.
    if (!ends || quiet || (isRule && toldRules.has(wordings[0]))) continue;
    const label = placeLabel({ ends, share: 0.5, wordings, reach: "on" }, taken, layout);
    if (!label) continue;
    labels.set(`${a} ${b}`, label);
    if (isRule) toldRules.add(wordings[0]);
  }
  return labels;
}

function cardsFor(scene: Scene, layout: Layout, requests: SubjectRequest[], keepsOne: boolean): ClientCard[] {
  const members = requests.map(({ exchange }) => exchange.request.member);
  const boxes = placeClients(layout, keepsOne && members.length === 0 ? [undefined] : members);
  return boxes.map((box, place) => ({
    ...requests[place],
    box,
    wire: wireFor(layout, box, members[place] ?? "", boxes),
    relay: relayOf(scene, layout, requests[place]),
  }));
}

function relayOf({ world, history, time }: Scene, layout: Layout, drawn?: SubjectRequest): Wire | undefined {
  const { id = 0, member = "" } = drawn?.exchange.request ?? {};
  if (!world.agents.has(member)) return undefined;
  const passed = history.traffic.hopsFor(id).findLast(({ t, message }) => t <= time && message.from === member);
  return passed && relayFor(layout, member, passed.message.to);
}

function mishapOf(scene: Scene, message: MessageEvent): string | undefined {
  const { state } = deliveryOf(scene, message, scene.time);
  if (state === "dropped" && scene.history.traffic.hopOf(message)?.drop) return "no effect";
  return state === "lost" || state === "dropped" || state === "held" ? state : undefined;
}

function pin(scene: Scene, layout: Layout, messages: SubjectMessage[], taken: Box[]): PinnedMessage[] {
  const drawn = messages.flatMap((subject) => {
    const ends = endsOf(layout, subject.message.from, subject.message.to);
    return ends ? [{ ...subject, ends }] : [];
  });
  for (const { ends } of drawn) taken.push(boxAround(trimmed(...ends, 0, 8)[1], arrowheadRoom));
  return drawn.flatMap(({ message, item, ends }) => {
    const [from, to] = ends;
    const arrow = arrows.at(Math.round((4 * Math.atan2(to.y - from.y, to.x - from.x)) / Math.PI));
    const mishap = mishapOf(scene, message);
    const ending = mishap ? `(${mishap})` : arrow;
    const wordings = messageWordings(message).map((words) => `${words} ${ending}`);
    const { fontSize } = layout.style;
    const label = placeLabel({ ends, share: 0.45, wordings, fontSize, reach: "anywhere" }, taken, layout);
    return label ? [{ message, item, label }] : [];
  });
}
