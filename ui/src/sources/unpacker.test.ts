import { expect, test } from "vitest";
import { library, loadEngine } from "../testing/engine";
import { RecordingFile } from "./playback";

const engine = await loadEngine();
const isKeyframe = ({ type }) => type === "keyframe";
/** The fields that only the checks read are not packed. */
function forPage(field, value) {
  const ofWatch = this.type === "watcher" && ["from", "key", "end", "changes"].includes(field);
  const ofLease = this.type === "lease" && field === "index";
  const ofAny = ["fingerprint", "before", "revoked", "restored", "checksum", "effect", "clusterId", "authRevision"];
  const ofStore = "revision" in this && ["sessions", "catalog"].includes(field);
  const ofApplied = this.type === "applied" && field === "ended";
  if (ofWatch || ofLease || ofStore || ofApplied || ofAny.includes(field)) return undefined;
  return value === null ? [] : value;
}
/** A recording puts the heartbeats of one instant in an order of its own. */
const inAnyOrder = (events) => events.map((event) => JSON.stringify(event, forPage)).sort();

async function bothWays(name, text) {
  const recording = JSON.parse((await engine({ op: "record", name, text })).recording);
  const [file, recorded, live, chunks] = [new RecordingFile(recording), [], [], []];
  for (const index of recording.chunks.keys()) recorded.push(await file.chunk(index));
  const send = async (request) => {
    const answer = await engine({ ...request, run: 1 });
    live.push(answer.events ?? []);
    chunks.push(...(answer.chunks ?? []));
    return answer;
  };
  await send({ op: "new" });
  for (const command of file.commands) await send({ op: "submit", text: command });
  while ((await send({ op: "advance", until: recording.end })).busy);
  await send({ op: "cut" });
  const withoutKeyframes = (events) => inAnyOrder(events.flat().filter((event) => !isKeyframe(event)));
  expect(withoutKeyframes(live), name).toEqual(withoutKeyframes(recorded));
  return { live: live.flat(), chunks };
}

test("the packed trace of every story holds what its JSON does", { timeout: 120_000 }, async () => {
  const types = new Set();
  for (const { name } of await library.catalogue()) {
    const { story } = (await library.recording(name)).data;
    for (const { type } of (await bothWays(story.path, story.source)).live) types.add(type);
  }
  expect(types.size).toBeGreaterThan(30);
});

test("odd text and large numbers come through, and the chunks hold all that was streamed", async () => {
  const { live, chunks } = await bothWays(
    "odd.sh",
    [
      "sim cluster etcd; sim link m1 m2 --loss 0.25 --latency 3s; sim hold m1 m3",
      String.raw`printf '\xef\xbb\xbfa\xff\xe2\x82\n'; etcdctl put ключ 値; echo é`,
      "sim heal; sim release m1 m3; etcdctl lease grant 9000000000",
      "sim load --rate 50; sleep 5",
    ].join("\n"),
  );
  expect(chunks.length).toBeGreaterThan(2);
  expect((await Promise.all(chunks.map((chunk) => chunk()))).flat()).toEqual(live.slice(0, -1));
});
