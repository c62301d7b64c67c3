// Chooses what the picture holds: which clusters, replicators and clients.
import type { Scene } from "../../session/scene";
import { requestWordings } from "../../state/plain-words";
import { upTo } from "../../state/timed";
import { type Framing, shows } from "../framing";
import { smallestFont, textWidth } from "../shared/text";
import type { Size } from "../shared/use-size";
import { type SubjectRequest, subjectClusters, subjectRequests, withPartners, withReplicas } from "../subject";
import { arrange, type Contents, fitsIn } from "./arrange";
import type { Layout } from "./layout";
import { clusterNamesIn, type Route, shapesOf } from "./shape";

export interface Scope {
  /** The clusters to draw, once one of them exists. */
  only: readonly string[];
  framing?: Framing;
  /** The reader has changed the story, so the picture shows what they did too. */
  isChanged: boolean;
  /** The member or client agent that the reader has selected. */
  selected?: string;
  /** The trace has no client, so the picture keeps no room for one. */
  isClientless?: boolean;
}

/** The console has cards for this many senders, and this much room on one for a connection's name and its request. */
const mostSenders = 3;
const connectionWidth = 176;

/** The latest request of each of the senders that were last heard from. They stand in the order of their names. */
function latestOfSenders({ history, time }: Scene): SubjectRequest[] {
  return [...history.requestsBySender.values()]
    .flatMap((requests) => upTo(requests, time, 1))
    .sort((a, b) => b.id - a.id)
    .slice(0, mostSenders)
    .sort((a, b) => a.client.length - b.client.length || a.client.localeCompare(b.client))
    .flatMap(({ id }) => history.exchange(id) ?? [])
    .map((exchange) => ({ exchange }));
}

/** The requests that get a card. In the console, that is the latest of a person's and of each real connection's. */
export function requestsToDraw(scene: Scene, { framing, isChanged }: Scope): SubjectRequest[] {
  if (!framing) return latestOfSenders(scene);
  const [latest] = upTo(scene.history.requests, scene.time, 1);
  const exchange = scene.history.exchange(latest?.id);
  const named = subjectRequests(scene, framing);
  if (!isChanged || !exchange || exchange.t < framing.start) return named;
  return named.some((request) => request.exchange === exchange) ? named : [...named.slice(-3), { exchange }];
}

/** What the picture could hold, from the most to the least. A step leaves out the clusters that it is not about. */
export function choicesOf(
  scene: Scene,
  scope: Scope,
  routes: readonly Route[],
  requests: SubjectRequest[],
): Contents[] {
  const { framing, selected = "" } = scope;
  const asked = requests.map(({ exchange }) => exchange.request.member);
  const wanted = [selected, ...(framing?.subject.members ?? []), ...asked];
  const shapes = shapesOf(scene.world, wanted).filter(({ sites, agents }) => sites.length > 0 || agents);
  const widths = requests.map(({ exchange }) =>
    textWidth(requestWordings(exchange.request)[0] ?? "", { size: smallestFont }),
  );
  // The room for a card is kept from the step's start, so that nothing moves when its request is sent.
  const expected = framing ? Math.min(framing.subject.requests.length, 4) : Number(!scope.isClientless);
  const count = Math.max(requests.length, expected);
  const leastWidth = requests.some(({ exchange }) => exchange.request.external) ? connectionWidth : 0;
  const clients = { count, width: Math.max(framing ? Math.ceil(Math.max(76, ...widths)) + 8 : 0, leastWidth) };
  const hasDetail = framing !== undefined && (shows(framing, "revisions") || shows(framing, "hashes"));
  const choices = clustersToDraw(scene, scope).map((names) => ({
    shapes: shapes.filter(({ name }) => names.includes(name)),
    routes: routes
      .filter(({ source, destination }) => names.includes(source) && names.includes(destination))
      .map(({ route, source, destination }) => ({ route, source, destination })),
    clients,
    isFramed: framing !== undefined,
    hasDetail,
  }));
  return choices.filter(({ shapes }, place) => shapes.length !== choices[place - 1]?.shapes.length);
}

function clustersToDraw(scene: Scene, { only, framing, isChanged }: Scope): string[][] {
  const all = clusterNamesIn(scene.world);
  const listed = all.filter((name) => only.includes(name));
  const named = framing ? subjectClusters(scene, framing) : [];
  if (named.length === 0) return [listed.length > 0 ? listed : all];
  const isAllowed = (name: string): boolean => listed.length === 0 || listed.includes(name) || named.includes(name);
  const fullest = isChanged ? all : [...listed, ...withPartners(scene, named)];
  return [fullest.filter(isAllowed), withReplicas(scene, named).filter(isAllowed), named];
}

/** The layout of the fullest choice whose members keep their labels, or else of the least. */
export function bestLayout(choices: Contents[], space: Size): Layout | undefined {
  let layout: Layout | undefined;
  for (const contents of choices) {
    layout = arrange(contents, space);
    if (layout?.style.hasRoles && fitsIn(layout, space)) break;
  }
  return layout;
}
