// Finds in a scene the requests, messages and clusters that a step's subject names.
import type { MessageEvent } from "../generated/protocol";
import type { Scene } from "../session/scene";
import type { Subject } from "../session/steps";
import { type Exchange, requestTextOf } from "../state/exchanges";
import { upTo } from "../state/timed";
import { landingOf } from "../state/traffic";
import type { Framing } from "./framing";
import { heldAt, typeOf } from "./message/address";
import { latestEntry } from "./shared/selection";

const maxRequests = 4;
/** How many of the latest requests, or of a cluster's messages, are searched. */
const searchDepth = 5000;

export interface SubjectRequest {
  exchange: Exchange;
  /** The item of the subject that names it, if one does. */
  item?: string;
}

export interface SubjectMessage {
  message: MessageEvent;
  item: string;
}

/** The requests that the subject names, in the order sent. Of many, it gives the latest. */
export function subjectRequests(scene: Scene, { subject, start }: Framing): SubjectRequest[] {
  if (subject.requests.length === 0) return [];
  const sent = upTo(scene.history.exchanges.all, scene.time, searchDepth);
  const found: SubjectRequest[] = [];
  for (const { item, text } of subject.requests) {
    const exchange = text && sent.findLast(({ request }) => requestTextOf(request).startsWith(text));
    if (exchange) found.push({ exchange, item });
  }
  const item = subject.requests.find(({ text }) => !text)?.item;
  if (item && found.length < maxRequests) {
    const others = sent.filter((exchange) => exchange.t >= start && !found.some((one) => one.exchange === exchange));
    const latest = mostTelling(others).slice(found.length - maxRequests);
    found.push(...latest.map((exchange) => ({ exchange, item })));
  }
  return found.sort((a, b) => a.exchange.t - b.exchange.t);
}

/** A person's requests come before a program's, and those that change or read data before those for a status. */
export function mostTelling(exchanges: Exchange[]): Exchange[] {
  const typed = exchanges.filter(({ request }) => !request.background);
  const aboutData = typed.filter(({ request }) => request.kind !== "read" || request.label.startsWith("get "));
  return [aboutData, typed].find((some) => some.length > 0) ?? exchanges;
}

export function subjectMessages(scene: Scene, { subject, start }: Framing): SubjectMessage[] {
  return subject.messages.flatMap((wanted) => {
    const message = latestMessage(scene, wanted, start);
    return message ? [{ message, item: wanted.item }] : [];
  });
}

/** The last message that fits, of those sent in the step or still on their way when it began. */
function latestMessage(scene: Scene, wanted: Subject["messages"][number], start: number): MessageEvent | undefined {
  const { world, history, time } = scene;
  const fits = (message: MessageEvent): boolean =>
    typeOf(message) === wanted.kind &&
    (wanted.from ?? message.from) === message.from &&
    (wanted.to ?? message.to) === message.to;
  // The history only counts heartbeats, but the world has the last few.
  if (wanted.kind.startsWith("heartbeat")) {
    return [...[...world.gates.values()].flatMap(heldAt), ...world.messages].findLast(fits);
  }
  const hops = world.clusters
    .flatMap(({ name }) => upTo(history.traffic.hopsOf(name), time, searchDepth))
    .flatMap((hop) => ("message" in hop && fits(hop.message) ? [hop] : []))
    .filter((hop) => hop.t >= start || landingOf(hop).t > start || landingOf(hop).how === "held");
  return hops.sort((a, b) => a.t - b.t).at(-1)?.message;
}

/** The clusters that hold any part of the subject. The first is the one whose log is shown. */
export function subjectClusters(scene: Scene, framing: Framing): string[] {
  const { world } = scene;
  const members = [
    ...framing.subject.members,
    ...framing.subject.messages.flatMap(({ from = "", to = "" }) => [from, to]),
    ...subjectRequests(scene, framing).map(({ exchange }) => exchange.request.member),
  ];
  const names = [framing.subject.cluster, ...members.map((name) => world.clusterOf(name))];
  return [...new Set(names.flatMap((name) => world.cluster(name)?.name ?? []))];
}

/** The cluster that a step's panels show. If the subject has none, that is the one that was last written to. */
export function mainCluster(scene: Scene, framing: Framing): string | undefined {
  return subjectClusters(scene, framing)[0] ?? latestEntry(scene)?.cluster ?? scene.world.clusters[0]?.name;
}

/** Some clusters, and those that a replicator or a mirror joins to them. */
export function withReplicas({ world, history, time }: Scene, names: readonly string[]): string[] {
  const routes = history.replication.replicasAt(time).map(({ source, destination }) => [source, destination]);
  const ends = routes.filter((route) => route.some((end) => names.includes(end))).flat();
  return world.clusters.map(({ name }) => name).filter((name) => names.includes(name) || ends.includes(name));
}

/** Some clusters, and all that they exchange data with. Consul's datacenters are always federated. */
export function withPartners(scene: Scene, names: readonly string[]): string[] {
  const federation = scene.world.clusters.filter(({ product }) => product === "consul").map(({ name }) => name);
  return withReplicas(scene, federation.some((name) => names.includes(name)) ? [...names, ...federation] : names);
}
