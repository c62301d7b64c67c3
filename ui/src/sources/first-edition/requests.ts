import type { MessageEvent, RequestEvent, TraceEvent } from "../../generated/protocol";

/** A request that has had no reply. */
interface OpenRequest {
  request: RequestEvent;
  /** When it first reached each member. */
  arrivals: Map<string, number>;
  /** The routes on which a message has been matched with it. */
  routes: Set<string>;
  isInLog: boolean;
}

/**
 * Matches each message with a request of the right sort that is at its sender, as the first release's page did.
 * Where several are, the trace does not tell them apart, and they are taken in the order of their arrival.
 */
export class RequestFacts {
  private readonly open = new Map<number, OpenRequest>();

  add(event: TraceEvent): void {
    if (event.type === "request") {
      const arrivals = new Map([[event.member, event.t + event.flight]]);
      this.open.set(event.id, { request: event, arrivals, routes: new Set(), isInLog: false });
    } else if (event.type === "entry") {
      const source = this.open.get(event.request ?? 0);
      if (source) source.isInLog = true;
    } else if (event.type === "reply") this.open.delete(event.id);
    else if (event.type === "message") this.match(event);
  }

  private match(message: MessageEvent): void {
    const { t, from, to, kind, answer, lost, flight } = message;
    const route = `${from} ${to} ${kind} ${answer}`;
    const arrivalOf = ({ arrivals }: OpenRequest): number => arrivals.get(from) ?? Number.POSITIVE_INFINITY;
    const candidates = [...this.open.values()]
      .filter((open) => couldBelong(message, open) && arrivalOf(open) <= t)
      .sort((a, b) => arrivalOf(a) - arrivalOf(b));
    const unmatched = candidates.filter(({ routes }) => !routes.has(route));
    // A request is usually passed on in the instant that it arrives. Only a proposal is never sent again.
    const retried = kind === "propose" ? undefined : candidates[0];
    const chosen = unmatched.find((open) => arrivalOf(open) === t) ?? unmatched[0] ?? retried;
    if (!chosen) return;
    message.request = chosen.request.id;
    chosen.routes.add(route);
    if (!lost && kind !== "confirm" && !chosen.arrivals.has(to)) chosen.arrivals.set(to, t + flight);
  }
}

function couldBelong({ to, kind, answer, why }: MessageEvent, { request, arrivals, isInLog }: OpenRequest): boolean {
  if (answer && !arrivals.has(to)) return false;
  const needsLeader = request.kind === "read" && !/\((serializable|stale)\)$/.test(request.text ?? "");
  switch (kind) {
    case "forward":
      return why === request.label;
    case "propose":
      return request.kind === "write" && !isInLog;
    case "read":
      return needsLeader;
    case "confirm":
      return needsLeader && !answer;
    default:
      return false;
  }
}
