import { learnerOf } from "../../state/words";
import { hindranceOf, isLeader, isUnstarted, isUp, type MemberState } from "../../state/world";
import { type Framing, shows } from "../framing";
import type { Style } from "./styles";
import type { Survey } from "./survey";

/** What the picture says of a member. Each list runs from the fullest wording to the shortest, and may be empty. */
export interface MemberWords {
  /** What a screen reader hears. */
  spoken: string;
  terms: string[];
  standings: string[];
  /** The revision or hash that a step asks for. */
  details: string[];
  isBold: boolean;
  /** What stands for the label of a member too small to have one. */
  badge: string | undefined;
}

interface Facts {
  member: MemberState;
  cluster: Survey;
  broken: string[];
  framing?: Framing;
  seen?: [standing: string, detail?: string];
}

const badges: Record<string, string> = {
  candidate: "?",
  "pre-candidate": "?",
  paused: "‖",
  stopped: "–",
  unreachable: "!",
};

const shorterStandings: Record<string, string> = {
  "slow watches": "slow",
  "old leader": "old",
  "pre-candidate": "pre-vote",
  "not a peer": "no peer",
  "not started": "absent",
  unreachable: "no contact",
};

export function wordsFor({ member, cluster, broken, framing, seen }: Facts, style: Style): MemberWords {
  const { name, process, role } = member;
  const odd = broken.length > 0;
  const isPlain = !shows(framing, "terms");
  const [standing, detail] = seen ?? standingOf(member, cluster);
  const full = detail ? `${standing} · ${detail}` : standing;
  // The panic check names a member too, and says nothing of its data.
  const spoken = `${name}: ${full}${odd && !process.panic ? ", differs from the others" : ""}`;
  if (isPlain && isUp(member)) {
    const [key = ""] = framing?.subject.keys ?? [];
    const value = member.keys.get(key)?.value;
    const standings = value === undefined ? [] : [`${key} = ${value}`, value];
    return { spoken: `${name}: running`, terms: [], standings, details: [], isBold: true, badge: undefined };
  }

  const term = seen ? (isUp(member) && role?.term) || "?" : (role?.term ?? 0);
  const marks = [(odd || process.status === "crashed") && "✕", isLeader(member) && "★"].filter(Boolean).join("");
  const isOutdone = cluster.members.some((other) => isLeader(other) && (other.role?.term ?? 0) > (role?.term ?? 0));
  const title = !seen && isLeader(member) && isOutdone ? "old leader" : standing;
  const trouble = isUp(member) && (hindranceOf(member) ?? (cluster.outvoted.has(name) && "no majority"));
  // A revision is shown for all the members or for none, so it waits for the roomiest labels.
  const showsDetail = trouble || !isUp(member) || (!framing && style.labelWidth > 100);
  // Of a real member that has stopped, or has no log, the data may still have been read.
  const isCompared = isUp(member) || (seen && process.status !== "unreachable");
  const difference = isCompared && broken.includes("agreement") && "differs";
  const isLearner = cluster.peers?.learners?.includes(name);
  const downLearner =
    ["stopped", "not started"].includes(standing) && isLearner && `${learnerOf(member.product)}, down`;
  const wordings = [
    difference,
    downLearner,
    showsDetail && detail && `${title} · ${detail}`,
    trouble,
    trouble && shorterStandings[trouble],
    title,
    shorterStandings[title],
  ];
  const standings = wordings.flatMap((text) => (text ? `${marks} ${text}`.trim() : []));
  return {
    spoken,
    terms: isPlain ? [] : [`term ${term}`, `t${term}`],
    standings: [...standings, shorterStandings[title] ?? title],
    details: detailsOf(member, framing),
    isBold: marks !== "" || Boolean(trouble) || process.status === "unreachable",
    badge: marks.charAt(0) || badges[isUp(member) ? (role?.role ?? "") : process.status],
  };
}

function detailsOf({ store, product }: MemberState, framing: Framing | undefined): string[] {
  if (!framing || !store) return [];
  if (shows(framing, "hashes") && store.hash) return [`hash ${store.hash}`, `#${store.hash}`, String(store.hash)];
  if (!shows(framing, "revisions")) return [];
  return product === "consul" ? [`index ${store.revision}`] : [`revision ${store.revision}`, `rev ${store.revision}`];
}

function standingOf(member: MemberState, { peers, cutOff, outvoted }: Survey): [string, string?] {
  const { name, process, product, role, store } = member;
  const outside = peers?.learners?.includes(name) ? learnerOf(product) : !peers?.voters?.includes(name) && "not a peer";
  if (isUp(member)) {
    const progress = store && `${product === "consul" ? "index" : "rev"} ${store.revision}`;
    const reach = (cutOff.has(name) && "cut off") || (outvoted.has(name) && "no majority");
    return [(role?.role === "follower" && outside) || (role?.role ?? ""), hindranceOf(member) ?? (reach || progress)];
  }
  if (isUnstarted(member) && outside !== "not a peer") return ["not started"];
  const down = process.status === "stopped" && outside === "not a peer" && peers?.voters ? "removed" : process.status;
  return [down, process.panic ? "panic" : process.wiped ? "wiped" : undefined];
}
