import type {
  CheckpointEvent,
  DecisionEvent,
  LeaseEvent,
  PassEvent,
  ReplyEvent,
  RequestEvent,
  WatcherEvent,
} from "../generated/protocol";
import { answerOf, requestTextOf, senderOf, verdictOf } from "./exchanges";
import { detail, news, type Telling } from "./moments";
import { count, duration } from "./words";

export function tellRequest(request: RequestEvent): Telling {
  // A watch's stream is such a request, and so is a blocking query. Other events tell them better.
  if (request.kind === "wait") return undefined;
  return (request.background ? detail : news)(
    `${senderOf(request)} sends “${requestTextOf(request)}” to ${request.member}.`,
  );
}

export function tellReply(reply: ReplyEvent, request: RequestEvent | undefined): Telling {
  if (!request || request.kind === "wait") return undefined;
  const { member, gaveUp, error } = reply;
  const [answer, waited] = [answerOf(reply), duration(reply.t - request.t)];
  if (verdictOf(reply) === "ok")
    return request.background
      ? undefined
      : news(`${member} answers ${request.external ? request.client : "the client"}${answer && `: ${answer}`}.`);
  const tell = request.background ? detail : news;
  const doubt = reply.unknown ? " The request may take effect all the same." : "";
  if (reply.denied) return tell(`${member} denies the request: ${reply.denied}.`);
  if (gaveUp && error) return tell(`The connection to ${member} breaks, because its process has ended.${doubt}`);
  if (gaveUp) return tell(`No answer has come from ${member} in ${waited}, and the client stops waiting.${doubt}`);
  if (reply.unknown) return tell(`After ${waited}, ${member} answers: ${answer}.${doubt}`);
  return tell(`${member} answers the client with an error: ${answer}.`);
}

export function tellLease({ t, id, ttl, remaining, gone }: LeaseEvent, before: LeaseEvent | undefined): Telling {
  if (gone) {
    const expired = before && t >= before.t + before.remaining;
    return news(`Lease ${id} ${expired ? "has run out" : "is revoked"}. Any keys on it are deleted.`);
  }
  if (!before || before.gone) return news(`Lease ${id} is granted for ${ttl} s.`);
  return remaining > ttl * 1_000_000
    ? detail(`The new leader starts lease ${id} afresh, with ${duration(remaining)}.`)
    : detail(`Lease ${id} is renewed.`);
}

const groupChanges = {
  synced: "is synced: its member sends each change as it is applied",
  unsynced: "is unsynced: its member will catch it up from the stored history",
  victim: "is a victim: its stream’s channel is full, so it holds a response until there is room",
};

export function tellWatcher(event: WatcherEvent, before: WatcherEvent | undefined): Telling {
  const { span, member, next, ended, compacted, told, progress } = event;
  if (compacted) return news(`The watch on ${span} is told that history up to revision ${compacted} is compacted.`);
  if (ended) return news(`The watch on ${span} ends.`);
  if (!before) return news(`A watch on ${span} starts at ${member}.`);
  if (member !== before.member) return news(`The watch on ${span} moves to ${member}, from revision ${before.next}.`);
  if (next < before.next) return news(`The watch on ${span} goes back to revision ${next}.`);
  if (progress) return detail(`${member} promises the watch on ${span} that all up to revision ${progress} is sent.`);
  if (told || !event.group)
    return detail(`${member} has told the watch on ${span} of changes up to revision ${next - 1}.`);
  if (event.stream !== before.stream) return news(`The watch on ${span} resumes at ${member}, from revision ${next}.`);
  return tellServing(event, before);
}

/** What a member has done with a watcher, of which its client has not heard. */
function tellServing({ span, member, group, cursor = 0, queued }: WatcherEvent, before: WatcherEvent): Telling {
  if (cursor < (before.cursor ?? 0))
    return news(`${member} moves the cursor of the watch on ${span} back from ${before.cursor} to ${cursor}.`);
  if (group && group !== before.group)
    return detail(`The watch on ${span} ${groupChanges[group]}. Its cursor is at ${cursor}.`);
  return queued ? detail(`The channel of the watch on ${span} holds ${count(queued, "response")}.`) : undefined;
}

/** make-mirror compares nothing, and keeps its position only in memory. */
export function tellMirror(event: PassEvent | DecisionEvent | CheckpointEvent): Telling {
  switch (event.type) {
    case "pass":
      return news(`make-mirror has ${count(event.listed, "key")} to write as of revision ${event.index}.`);
    case "decision":
      return detail(`make-mirror ${event.action === "delete" ? "deletes" : "copies"} ${event.key}.`);
    case "checkpoint":
      return news(`make-mirror ${event.saved ? "has copied up to" : "is cut short after"} revision ${event.index}.`);
  }
}

export function tellReplicator(event: PassEvent | DecisionEvent | CheckpointEvent): Telling {
  switch (event.type) {
    case "pass":
      return news(
        `The replicator on ${event.member} has a listing of ${count(event.listed, "key")} at index ${event.index}. Its checkpoint is ${event.checkpoint}.`,
      );
    case "decision":
      return tellDecision(event);
    case "checkpoint":
      return news(
        event.saved
          ? `The replicator saves checkpoint ${event.index}.`
          : `The pass is cut short, and the checkpoint stays at ${event.index}.`,
      );
  }
}

function tellDecision({ key, action, index }: DecisionEvent): Telling {
  const sentences = {
    copy: `The replicator copies ${key}: its index, ${index}, is above the checkpoint.`,
    skip: `The replicator skips ${key}: its index, ${index}, is not above the checkpoint.`,
    exclude: `The replicator leaves out ${key}, which is excluded.`,
    delete: `The replicator deletes ${key}, which is not in the listing.`,
  };
  return detail(sentences[action]);
}
