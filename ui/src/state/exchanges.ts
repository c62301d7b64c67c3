import type { EntryEvent, ReplyEvent, RequestEvent, TraceEvent } from "../generated/protocol";
import { briefError } from "./words";

/** A client's request, and what came of it. */
export interface Exchange {
  t: number;
  request: RequestEvent;
  reply?: ReplyEvent;
  /** The log entry that it became. */
  entry?: EntryEvent;
}

export type Verdict = "ok" | "failed" | "unknown" | "waiting";

/** Every request of a run. */
export class Exchanges {
  /** In the order sent, without the requests that only wait for news. */
  readonly all: Exchange[] = [];
  private readonly byId = new Map<number, Exchange>();

  add(event: TraceEvent): void {
    if (event.type === "request") {
      const exchange = { t: event.t, request: event };
      this.byId.set(event.id, exchange);
      if (event.kind !== "wait") this.all.push(exchange);
    } else if (event.type === "reply") {
      const exchange = this.get(event.id);
      if (exchange) exchange.reply = event;
    } else if (event.type === "entry") {
      const exchange = this.get(event.request);
      if (exchange) exchange.entry ??= event;
    }
  }

  get(id: number | undefined): Exchange | undefined {
    return this.byId.get(id ?? 0);
  }
}

/** What the client knows. A read with no answer has simply failed, since it changes nothing. */
export function verdictOf(reply: ReplyEvent | undefined): Verdict {
  if (!reply) return "waiting";
  if (reply.unknown) return "unknown";
  return reply.error || reply.gaveUp ? "failed" : "ok";
}

/** When the client had its answer, or stopped waiting for one. */
export function endOf({ t, flight }: ReplyEvent): number {
  return t + flight;
}

export function requestTextOf({ text, label }: RequestEvent): string {
  return text ?? label;
}

/** The program that sent a request, and the user that it sent it as. It is the subject of a sentence. */
export function senderOf({ client, user }: RequestEvent): string {
  return user ? `${client}, as ${user},` : client;
}

/** What came back, which for a plain success may be nothing. */
export function answerOf({ denied, error, gaveUp, result = "" }: ReplyEvent): string {
  if (denied) return `denied: ${denied}`;
  if (error) return briefError(error);
  return gaveUp ? "no answer" : result;
}
