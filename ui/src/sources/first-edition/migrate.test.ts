import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { expect, test } from "vitest";
import { traceEdition } from "../../generated/protocol";
import { readRecording } from "../../session/recording";
import { requestTextOf } from "../../state/exchanges";
import { History } from "../../state/history";
import { trailOf } from "../../state/journey";
import { requestPhasesOf } from "../../state/request-phases";
import { World } from "../../state/world";
import { library } from "../../testing/engine";
import { RecordingFile } from "../playback";
import { addMissingFacts } from "./migrate";

const fixture = readFileSync(new URL("../../testing/format-1.json.gz", import.meta.url));

/** By type, the fields that the first release did not write. */
const addedFields = {
  entry: ["leader"],
  log: ["committed", "removed"],
  message: ["request"],
  peers: ["quorum"],
  role: ["deposed", "deposedBy"],
};

function withoutFacts(events) {
  return events
    .filter(({ type }) => !["quorum", "uncommitted"].includes(type))
    .map((event) => {
      if (event.type === "keyframe") return { ...event, state: withoutFacts(event.state) };
      return Object.fromEntries(Object.entries(event).filter(([field]) => !addedFields[event.type]?.includes(field)));
    });
}

/** The facts of a trace. Of the quorums in one instant only the last can be seen, and only if it is a change. */
function factsOf(chunks) {
  const events = chunks.flatMap((chunk) => chunk.events);
  const lastOfInstant = new Map(events.flatMap((e) => (e.type === "quorum" ? [[`${e.cluster} ${e.t}`, e]] : [])));
  const shown = new Map();
  const changes = [...lastOfInstant].filter(([, quorum]) => {
    const before = shown.get(quorum.cluster);
    shown.set(quorum.cluster, quorum);
    return !isDeepStrictEqual({ ...before, t: quorum.t }, quorum);
  });
  const answeredAt = new Map(events.toReversed().flatMap((e) => (e.type === "reply" ? [[e.id, e.t]] : [])));
  const servesClient = ({ t, request }) => request !== undefined && !(answeredAt.get(request) <= t);
  return {
    quorums: Object.fromEntries(changes),
    // Which of several like requests a message belongs to is the one thing that cannot be worked out.
    serving: events.filter((event) => event.type === "message" && servesClient(event)).map(({ t }) => t),
    others: events.filter(({ type }) => ["entry", "log", "peers", "role", "uncommitted"].includes(type)),
  };
}

test("the facts that are worked out for each story are those that the engine states", { timeout: 60_000 }, async () => {
  for (const { name } of await library.catalogue()) {
    const recording = await library.recording(name);
    const chunks = [...recording.data.chunks, ...(await recording.fetchRest())];
    // In the first release only the network could part two members, and not a URL or a certificate.
    if (chunks.some(({ events }) => events.some(({ refusals }) => refusals))) continue;
    // Nor had it sessions, whose holders keep consistent blocking reads open.
    if (chunks.some(({ events }) => events.some(({ type }) => type === "session"))) continue;
    // Nor had it users.
    if (chunks.some(({ events }) => events.some(({ user }) => user))) continue;
    const stripped = chunks.map(({ events }) => ({ format: 1, events: withoutFacts(events) }));
    addMissingFacts({ chunks: stripped });
    expect.soft(factsOf(JSON.parse(JSON.stringify(stripped))), name).toEqual(factsOf(chunks));
  }
});

test("a recording that has its facts is left alone", async () => {
  const { data } = await library.recording("election");
  const bare = { ...data.chunks[0], events: withoutFacts(data.chunks[0].events) };
  const chunks = [structuredClone(bare)];
  addMissingFacts({ chunks });
  expect([chunks[0].edition, chunks[0]]).toEqual([traceEdition, bare]);
});

test("the first release's recording shows its commits, journeys and quorum", async () => {
  const recording = new RecordingFile(await readRecording(new Blob([fixture])));
  const history = new History();
  for (const event of [...(await recording.chunk(0)), ...(await recording.chunk(1))]) history.add(event);
  const journeyOf = (text) => {
    const exchange = history.exchanges.all.find(({ request }) => requestTextOf(request) === text);
    return requestPhasesOf(history, trailOf(history, exchange), ["m1", "m2", "m3"]).map((phase) => phase.text);
  };
  expect(journeyOf("txn")).toEqual([
    "Sent to m1",
    "Forwarded to m2",
    "Proposed by m2 as entry 10",
    "On disk at",
    "Committed by m2",
    "Applied on",
    "Client told it worked: SUCCESS",
  ]);
  expect(journeyOf("get b")).toEqual([
    "Sent to m1",
    "Read index asked of m2",
    "m2 checks that it still leads",
    "m1 told to wait for entry 10",
    "Client answered: value 1",
  ]);
  expect(history.entries.filter((entry) => !history.lifecycles.of(entry).committed)).toEqual([]);

  // Looking back starts from a chunk's keyframe.
  const world = new World();
  for (const event of await recording.chunk(1)) world.apply(event);
  expect(world.quorums.get("etcd")).toMatchObject({ needed: 2, groups: [{ quorate: ["m1", "m2", "m3"] }] });
});
