import type { MessageEvent } from "../../generated/protocol";
import { count as counted } from "../../state/words";
import { span } from "./labels";

type Account = [title: string, meaning: string];

/** What a message says, and what that is for. */
export function accountOf(message: MessageEvent): Account {
  if (message.refused) return refusal(message);
  return message.answer ? answer(message) : request(message);
}

function request(message: MessageEvent): Account {
  const { from, to, term, index = 0, count = 0, logIndex = 0, logTerm = 0, why, library } = message;
  switch (message.kind) {
    case "append":
      return [
        `${from} sends ${span(message)} to ${to}`,
        `${to} takes ${count > 1 ? "them" : "it"} only if its own log has entry ${logIndex} of term ${logTerm}, the one before.`,
      ];
    case "commit":
      return [
        `${from} tells ${to} that entry ${index} is committed`,
        `This append has no entries. It also checks that ${to} has entry ${logIndex} of term ${logTerm}.`,
      ];
    case "heartbeat":
      return [
        `${from} sends ${to} a heartbeat`,
        `It says that ${from} leads term ${term}, so ${to} need not start an election.`,
      ];
    case "confirm":
      return [
        `${from} asks ${to} whether it still leads`,
        "A linearizable read waits for a majority to answer, in case there is a newer leader.",
      ];
    case "snapshot":
      return [
        `${from} sends ${to} a snapshot`,
        `${from} no longer has the entries that ${to} lacks, so it sends its whole store as of entry ${index}.`,
      ];
    case "pre-vote":
      return [
        `${from} asks whether ${to} would vote for it`,
        `This is a poll. ${from} starts an election for term ${term} only if a majority says yes.`,
      ];
    case "vote":
      return [
        `${from} asks ${to} for its vote`,
        `${to} has one vote in term ${term}, and gives it only to a log at least as up to date as its own.`,
      ];
    case "propose":
      return [`${from} passes ${counted(count, "proposal")} to ${to}`, "Only the leader can add entries to the log."];
    case "read":
      return [
        `${from} asks ${to} for a read index`,
        `${from} must apply the log that far before it serves a linearizable read.`,
      ];
    case "transfer":
      return library === "MsgTimeoutNow"
        ? [`${from} tells ${to} to take over`, `${to} has the whole log, and is to start an election at once.`]
        : [`${from} asks ${to} to hand over`, "Only the leader can start a handover."];
    case "forward":
      return [`${from} forwards a request to ${to}`, `${from} cannot serve “${why}” itself. This is no part of Raft.`];
    case "other":
      return [`${from} sends ${to} a message`, `The library calls it ${library}.`];
  }
}

function answer({ from, to, kind, term, index = 0, why }: MessageEvent): Account {
  switch (kind) {
    case "append":
    case "commit":
      // A member answers an outdated leader with its own term and no index.
      if (index === 0) return [`${from} tells ${to} of term ${term}`, `${to} sent a message from an older term.`];
      return [
        `${from} tells ${to} that it has entry ${index}`,
        `Its log matches the leader's up to there, and is on disk. ${kind === "commit" ? "It has said so before." : "That counts towards a majority."}`,
      ];
    case "pre-vote":
      return [`${from} would vote for ${to}`, "This promises nothing, and changes no term."];
    case "vote":
      return [`${from} votes for ${to}`, `The vote is on disk, so ${from} cannot give another in term ${term}.`];
    case "read":
      return [
        `${from} gives ${to} read index ${index}`,
        `${to} may serve the read once it has applied entry ${index}.`,
      ];
    case "forward":
      return [`${from} answers a request that ${to} forwarded`, `It carries the result of “${why}”.`];
    case "confirm":
      return [`${from} confirms that ${to} leads`, "Once a majority has, the read can go ahead."];
    default:
      return [`${from} answers ${to}'s heartbeat`, `It tells ${to} that ${from} is up and still in term ${term}.`];
  }
}

function refusal({ from, to, kind, why }: MessageEvent): Account {
  const reason = why ? `The reason: ${why}.` : "";
  if (kind === "append") return [`${from} refuses an append from ${to}`, `${reason} ${to} will try from further back.`];
  return [`${from} ${kind === "vote" ? "refuses to" : "would not"} vote for ${to}`, reason];
}

/** A message's fields, named for what they mean in its kind. */
export function fieldsOf(message: MessageEvent): [label: string, value: string][] {
  const { kind, answer, refused, term, index, commit = 0, logIndex = 0, logTerm = 0 } = message;
  const place = `${logIndex}, term ${logTerm}`;
  const appends = kind === "append" || kind === "commit";
  const fields: [shown: unknown, label: string, value: string | number | undefined][] = [
    [term, kind === "pre-vote" && !refused ? "Term it would start" : "Term", term],
    [appends && !answer, "Previous entry", place],
    [!answer && (appends || kind === "heartbeat" || kind === "confirm"), "Commit index", commit],
    [!answer && kind.endsWith("vote"), "Candidate's last entry", place],
    [kind === "snapshot", "Last entry covered", place],
    [appends && answer && index, refused ? "No match at" : "Matches up to", index],
    [appends && refused, "Hint: may match at", place],
    [kind === "read" && answer, "Read index", index],
  ];
  return fields.filter(([shown]) => shown).map(([, label, value]) => [label, String(value)]);
}
