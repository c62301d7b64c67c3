import type { EntryEvent, MessageEvent, TraceEvent } from "../generated/protocol";
import type { Span } from "./spans";

export interface EntryId {
  cluster: string;
  index: number;
  term: number;
}

export type Topic = "elections" | "replication" | "clients" | "replicas" | "faults";

/** What a moment is about. The reader can select one such thing, and every view then follows it. */
export type Subject =
  | { entry: EntryId }
  /** With `logEvent`, it is one line of a real member's log, by its position in the report. */
  | { member: string; logEvent?: number }
  | { route: string; pass?: number }
  | { message: MessageEvent }
  | { request: number };

export function subjectOf({ cluster, index, term }: EntryEvent): Subject {
  return { entry: { cluster, index, term } };
}

/** An event worth a sentence. Stepping goes from one to the next. */
export interface Moment {
  t: number;
  text: string;
  /** A detail is told only while the run is paused. */
  weight: "detail" | "news" | "fault" | "broken";
  topic: Topic;
  members: string[];
  subject?: Subject;
  /** The entries that it concerns. */
  span?: Span;
  /** The line of a real log that tells of it. */
  quote?: { place: string; text: string };
  event: TraceEvent;
}

/** A sentence, with whatever it knows better than its event's type suggests. */
export type Telling = (Pick<Moment, "text" | "weight"> & Partial<Moment>) | undefined;

export const detail = (text: string, more?: Partial<Moment>): Telling => ({ text, weight: "detail", ...more });
export const news = (text: string, more?: Partial<Moment>): Telling => ({ text, weight: "news", ...more });
export const fault = (text: string, more?: Partial<Moment>): Telling => ({ text, weight: "fault", ...more });

/**
 * Forgets so many of the older moments, in place: details first, then what clients and replicators
 * did, then other news. Faults and broken checks stay. It returns the time of the latest that went.
 */
export function thin(moments: Moment[], excess: number, spared: number): number {
  const tiers: ((moment: Moment) => boolean)[] = [
    ({ weight }) => weight === "detail",
    ({ weight, topic }) => weight === "news" && (topic === "clients" || topic === "replicas"),
    ({ weight }) => weight === "news",
  ];
  let [left, latest] = [excess, Number.NEGATIVE_INFINITY];
  for (const isSlight of tiers) {
    if (left === 0) break;
    const old = moments.length - spared;
    let kept = 0;
    moments.forEach((moment, position) => {
      if (left > 0 && position < old && isSlight(moment)) [left, latest] = [left - 1, Math.max(latest, moment.t)];
      else moments[kept++] = moment;
    });
    moments.length = kept;
  }
  return latest;
}
