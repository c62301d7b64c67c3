/** The kinds of `sim hold --type`. */
const answeredKinds = ["append", "commit", "heartbeat", "confirm", "pre-vote", "vote", "read", "forward"];
const messageKinds = [...answeredKinds.flatMap((kind) => [kind, `${kind}-answer`]), "snapshot", "propose", "transfer"];

/** More entries than these do not fit a phone's width. */
const maxEntries = 6;

/** What a step is about. The views keep it on screen, and light it. */
export interface Subject {
  /** The items as they were written. An element that draws one has it as its `data-subject`. */
  items: string[];
  /** Members, and Consul's client agents. */
  members: string[];
  cluster?: string;
  /** Both ends are included. */
  entries?: { item: string; from: number; to: number };
  keys: string[];
  /** Each is a key, or the name that a client gave its lock. */
  locks: string[];
  /** Each is a session's name, "on NODE", or the start of its ID. */
  sessions: string[];
  /** With no `text`, the step's own requests. Otherwise the latest, from any step, whose text starts so. */
  requests: { item: string; text?: string }[];
  messages: { item: string; kind: string; from?: string; to?: string }[];
  output: boolean;
  finding: boolean;
}

export function emptySubject(): Subject {
  return {
    items: [],
    members: [],
    keys: [],
    locks: [],
    sessions: [],
    requests: [],
    messages: [],
    output: false,
    finding: false,
  };
}

/** Adds one item of a `subject` mark. If the item is wrong, it adds nothing and returns the reason. */
export function addItem(subject: Subject, written: string): string | undefined {
  const [word = "", ...operands] = written.trim().split(/\s+/);
  const item = [word, ...operands].join(" ");
  if (subject.items.includes(item)) return undefined;
  const problem = readItem(subject, item, word, operands);
  if (!problem) subject.items.push(item);
  return problem;
}

function readItem(subject: Subject, item: string, word: string, operands: string[]): string | undefined {
  const rest = operands.join(" ");
  // With nothing after them, these two words are the names of members.
  if (rest && (word === "lock" || word === "session")) {
    subject[`${word}s`].push(rest);
    return undefined;
  }
  switch (word) {
    case "":
      return "An item of the subject is empty. Write a list such as “m1, entry 15”.";
    case "cluster":
      if (operands.length !== 1) return `“${item}” should name one cluster, as in “cluster dc2”.`;
      if (subject.cluster) return `A step is about one cluster, and this one already names ${subject.cluster}.`;
      subject.cluster = rest;
      return undefined;
    case "entry":
    case "entries":
      return readEntries(subject, item, rest);
    case "key":
      if (!rest) return "“key” needs the key's name, as in “key colour”.";
      subject.keys.push(rest);
      return undefined;
    case "request":
      subject.requests.push({ item, text: rest || undefined });
      return undefined;
    case "message":
      return readMessage(subject, item, operands);
    case "output":
    case "finding":
      if (rest) return `“${word}” takes nothing after it. Put a comma before the next item.`;
      subject[word] = true;
      return undefined;
    default:
      if (rest) {
        const kinds =
          "a member's name, cluster, entry, entries, key, lock, session, request, message, output or finding";
        return `“${item}” is not a subject. Put commas between the items. Each is ${kinds}.`;
      }
      subject.members.push(word);
      return undefined;
  }
}

function readEntries(subject: Subject, item: string, range: string): string | undefined {
  const [, first, last = first] = /^(\d+)(?: ?[-–] ?(\d+))?$/.exec(range) ?? [];
  const from = Number(first);
  const to = Number(last);
  if (!(from >= 1 && to >= from)) return `“${item}” should be like “entry 15” or “entries 14-17”.`;
  if (to - from >= maxEntries) return `“${item}” is too many. A step is about at most ${maxEntries} entries.`;
  if (subject.entries) return `A step has one range of entries, and this one already names ${subject.entries.item}.`;
  subject.entries = { item, from, to };
  return undefined;
}

function readMessage(subject: Subject, item: string, [kind, from, to, ...extra]: string[]): string | undefined {
  if (!kind || extra.length > 0) return `“${item}” should be like “message vote” or “message vote m1 m2”.`;
  if (!messageKinds.includes(kind))
    return `No message is of the kind “${kind}”. There are: ${messageKinds.join(", ")}.`;
  subject.messages.push({ item, kind, from, to });
  return undefined;
}

const memberVerb = /^sim (?:crash|stop|restart|pause|resume|elect|isolate|wipe) +([\w.][\w.-]*)/;
const endpoint = /--endpoints[= ]([a-z][\w-]*)(?= |$)/;
const keyRequest = /\b(?:etcdctl|consul kv)\b[^|;]* (?:put|get|del|delete|txn)\b/;
const keyWrite = /\b(?:etcdctl|consul kv)\b[^|;]* (?:put|del|delete|txn)\b/;
const silentCommand =
  /^(?:sleep|sim (?:cluster|seed|bug|crash|stop|restart|pause|resume|elect|isolate|partition|heal))\b/;

/** The subject of a step that names none: the members that its commands act on, their requests and their output. */
export function subjectOfCommands(commands: string[]): Subject {
  const subject = emptySubject();
  for (const command of commands) {
    const member = (memberVerb.exec(command) ?? endpoint.exec(command))?.[1];
    if (member) addItem(subject, member);
  }
  if (commands.some((command) => keyRequest.test(command))) addItem(subject, "request");
  const last = commands.at(-1);
  if (last && !silentCommand.test(last)) addItem(subject, "output");
  return subject;
}

export function writesKeys(commands: string[]): boolean {
  return commands.some((command) => keyWrite.test(command));
}
