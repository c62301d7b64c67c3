// Turns the events of a report on real logs into moments. The report has already put each into words.
import type { EvidenceEvent, EvidenceReport } from "../generated/protocol";
import type { Moment, Topic } from "./moments";
import { sentence } from "./tell-observed";
import { clip } from "./words";

/** The signs on a member's lane, from the slightest to the gravest. */
export const signs = {
  snapshot: { glyph: "▪", words: "snapshot" },
  vote: { glyph: "✓", words: "vote" },
  peer: { glyph: "×", words: "lost a peer" },
  slow: { glyph: "◆", words: "slow" },
  start: { glyph: "►", words: "start" },
  membership: { glyph: "±", words: "membership" },
  error: { glyph: "▲", words: "alarm or error" },
} as const;
export type Sign = keyof typeof signs;

type Kind = [weight: Moment["weight"], topic: Topic, sign?: Sign];

/** A kind that is not here, such as one of a later release, is a detail. */
const kinds = new Map<string, Kind>(
  Object.entries<Kind>({
    started: ["news", "faults", "start"],
    stopping: ["fault", "faults"],
    crashed: ["broken", "faults", "error"],
    silent: ["fault", "faults"],
    resumed: ["news", "faults"],
    recovered: ["fault", "faults", "membership"],
    follower: ["detail", "elections"],
    "pre-candidate": ["detail", "elections"],
    candidate: ["news", "elections"],
    leader: ["news", "elections"],
    follows: ["detail", "elections"],
    "lost-leader": ["news", "elections"],
    voted: ["news", "elections", "vote"],
    "refused-vote": ["news", "elections"],
    "got-vote": ["detail", "elections"],
    "stepped-down": ["fault", "elections"],
    transfer: ["news", "elections"],
    "no-leader": ["news", "clients"],
    added: ["news", "elections", "membership"],
    promoted: ["news", "elections", "membership"],
    removed: ["fault", "elections", "membership"],
    configuration: ["detail", "elections"],
    "peer-lost": ["news", "faults", "peer"],
    gossip: ["news", "faults"],
    rejected: ["fault", "faults", "error"],
    "clock-drift": ["fault", "faults"],
    "snapshot-saved": ["news", "replication", "snapshot"],
    "snapshot-sent": ["news", "replication", "snapshot"],
    "snapshot-installed": ["news", "replication", "snapshot"],
    restored: ["fault", "replication", "snapshot"],
    compacted: ["detail", "replication"],
    defragmented: ["news", "replication"],
    alarm: ["broken", "faults", "error"],
    "alarm-cleared": ["news", "faults"],
    "slow-sync": ["fault", "faults", "slow"],
    "slow-request": ["news", "clients", "slow"],
    "late-heartbeat": ["fault", "faults", "slow"],
    "apply-failed": ["broken", "replication", "error"],
  }),
);

function kindOf({ kind, detail }: EvidenceEvent): Kind {
  if (detail === "pre-vote") return ["detail", "elections"];
  return kinds.get(kind) ?? ["detail", "faults"];
}

/** A healthy cluster logs these all day, so they must not take the timeline's room from an outage. */
export function isRoutine({ kind }: EvidenceEvent): boolean {
  return kind === "snapshot-saved" || kind === "compacted" || kind === "slow-request";
}

export function signOf(event: EvidenceEvent): Sign | undefined {
  return kindOf(event)[2];
}

const longestName = 24;
const briefNames = new WeakMap<EvidenceReport, string[]>();

/** The file and the line of an event. */
export function fullPlaceOf({ inputs }: EvidenceReport, { input, line }: EvidenceEvent): string {
  return `${inputs[input]?.name ?? "?"}:${line}`;
}

/** The same in brief, such as "m1.log:74". */
export function placeOf(report: EvidenceReport, { input, line }: EvidenceEvent): string {
  const names = briefNames.get(report) ?? abbreviated(report.inputs.map(({ name }) => name));
  briefNames.set(report, names);
  return `${names[input] ?? "?"}:${line}`;
}

/** Of each path, the first short form that still tells all of them apart. */
export function abbreviated(paths: string[]): string[] {
  const [first = ""] = paths;
  let shared = first.length;
  for (const path of paths) while (!path.startsWith(first.slice(0, shared))) shared--;
  const folder = first.slice(0, shared).replace(/[^/\\]*$/, "").length;
  const leafOf = (path: string): string => path.replace(/^.*[/\\]/, "");
  const forms: ((path: string) => string)[] = [
    (path) => clip(leafOf(path), longestName),
    (path) => clip(path.slice(folder), longestName),
    (path) => `…${clip(path.slice(Math.max(shared - longestName / 3, folder)), longestName)}`,
    (path) => `…${path.slice(-longestName)}`,
  ];
  const isDistinct = (names: string[]): boolean => new Set(names).size === new Set(paths).size;
  return forms.map((form) => paths.map(form)).find(isDistinct) ?? paths.map((path) => path.slice(folder));
}

/** The moment of the event at a position of the report. */
export function tellLogged(report: EvidenceReport, event: EvidenceEvent, position: number): Moment {
  const [weight, topic] = kindOf(event);
  const { member = "", peer, text } = event;
  const t = Math.max(event.time - report.start, 0);
  return {
    t,
    text: sentence(event.says),
    weight,
    topic,
    members: peer ? [member, peer] : [member],
    subject: { member, logEvent: position },
    quote: { place: placeOf(report, event), text },
    event: { t, type: "keyframe", state: [] },
  };
}
