// Checks an inspection that comes from outside: a file of `raftarium inspect -o`, or the answer of its server.
import * as v from "valibot";
import { type InspectionDocument, inspectionFormat, traceFormat } from "../../generated/protocol";
import { gunzipped } from "../../sources/bytes";
import { drawnTypes, inTurns } from "../../sources/inspection/trace";
import { readJSON } from "../bounded";

const maxDocumentBytes = 256 << 20;

const [text, number] = [v.string(), v.number()];
const [maybeText, maybeNumber] = [v.optional(text), v.optional(number)];
const [texts, numbers] = [v.optional(v.array(text)), v.optional(v.array(number))];
/** Microseconds that a date can hold. A log that gives no year is in the year 0. */
const time = v.pipe(number, v.minValue(-1e18), v.maxValue(1e18));
const list = <Entries extends v.ObjectEntries>(entries: Entries) => v.array(v.object(entries));

const summary = list({ text, topic: text, events: numbers, story: maybeText, cluster: maybeText, index: maybeNumber });
const lines = v.object({ read: number, notUnderstood: number });
const report = v.object({
  summary,
  clusters: list({
    name: text,
    members: list({ name: text, inputs: numbers, shift: maybeNumber }),
    leaders: list({ term: number, leader: text, from: time, to: time }),
    clocks: list({}),
    silences: list({ from: time, event: number, witness: number }),
  }),
  events: v.array(v.unknown()),
  omitted: list({}),
  inputs: list({ name: text, bytes: number, lines, formats: texts, notUnderstood: numbers }),
  problems: list({ text }),
  lines,
  start: time,
  zone: v.pipe(number, v.minValue(-86_400), v.maxValue(86_400)),
});
const data = v.object({
  summary,
  problems: v.nullable(list({ text })),
  clusters: list({
    name: text,
    diverged: number,
    stores: list({
      name: text,
      source: text,
      wal: v.optional(v.object({ first: number, last: number, commit: number, term: number, vote: maybeText })),
      database: v.optional(v.object({ applied: number, revision: number, keys: number, bytes: number, alarms: texts })),
    }),
    differences: v.optional(list({ key: text, holdings: list({ store: text }), blamed: maybeNumber })),
    blamed: v.optional(list({ entry: number, term: number, keys: v.array(text), lacking: v.array(text) })),
  }),
});
const schema = v.object({
  report,
  data,
  trace: v.object({ format: v.literal(traceFormat), events: v.array(v.unknown()) }),
  end: v.pipe(time, v.minValue(0)),
});

const loggedEvent = v.object({
  kind: text,
  time,
  logged: v.optional(time),
  until: v.optional(time),
  member: maybeText,
  peer: maybeText,
  says: text,
  input: number,
  line: number,
  text,
});
const ofMember = <Type extends string, Entries extends v.ObjectEntries>(type: Type, entries: Entries) =>
  v.object({ type: v.literal(type), member: text, ...entries });
const stamp = v.object({ t: time, type: text });
const drawnEvent = v.variant("type", [
  v.object({ type: v.literal("cluster"), name: text, product: text, members: v.array(text) }),
  v.object({ type: v.literal("finding"), check: text, text, cluster: text, index: maybeNumber, members: texts }),
  v.object({
    type: v.literal("entry"),
    ...{ cluster: text, index: number, term: number, kind: text, label: text, text },
    steps: v.optional(list({ kind: text, text })),
  }),
  ofMember("member", { cluster: text, status: text, id: text, address: text, version: text }),
  ofMember("role", { role: text, term: number, leader: maybeText, vote: maybeText }),
  ofMember("peers", { voters: texts, learners: texts }),
  ofMember("health", { why: maybeText, alarms: texts }),
  ofMember("disk", {}),
  ofMember("log", { first: number, last: number, terms: v.optional(list({ from: number, term: number })) }),
  ofMember("keys", { store: v.object({ revision: number }), keys: v.optional(list({ key: text, value: text })) }),
  ofMember("coverage", { leftOut: number }),
]);

function check(part: v.GenericSchema, value: unknown, path = ""): void {
  const [issue] = v.safeParse(part, value, { abortEarly: true }).issues ?? [];
  if (issue) throw new Error(`it is damaged: its ${path}${v.getDotPath(issue) ?? "content"} is not valid`);
}

/** It throws the reason that the content is no use. */
export async function readDocument(content: Blob, signal?: AbortSignal): Promise<InspectionDocument> {
  const stream = (await gunzipped(content)).body ?? content.stream();
  const parsed = await readJSON(stream, maxDocumentBytes).catch((error: unknown) => {
    throw error instanceof SyntaxError ? new Error("it is cut short or damaged") : error;
  });
  if (!v.is(v.object({ raftarium: v.literal("inspection"), format: number }), parsed))
    throw new Error("it is not an inspection of Raftarium’s");
  if (parsed.format > inspectionFormat)
    throw new Error(`it is in format ${parsed.format}, from a newer release of Raftarium; upgrade to open it`);
  check(schema, parsed);
  const document = parsed as InspectionDocument;
  document.data.problems ??= [];
  await inTurns(document.report.events, signal, (event, at) => check(loggedEvent, event, `report.events.${at}.`));
  await inTurns(document.trace.events, signal, (event, at) => {
    check(stamp, event, `trace.events.${at}.`);
    if (drawnTypes.has(event.type)) check(drawnEvent, event, `trace.events.${at}.`);
  });
  return document;
}
