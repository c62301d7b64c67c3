import { expect, test } from "vitest";
import { World } from "../state/world";
import { loadEngine } from "../testing/engine";
import { picture } from "../testing/picture";
import { TraceStore } from "./trace-store";

test("a keyframe and its chunk give the same world as folding every event from the start", async () => {
  const engine = await loadEngine();
  const [store, unbroken, seen] = [new TraceStore(), new World(), []];
  let [now, chunks] = [0, 0];
  const send = async (request) => {
    const response = await engine(request);
    store.append(response.events ?? [], response.chunks ?? []);
    for (const event of response.events ?? []) if (event.type !== "keyframe") unbroken.apply(event);
    [now, chunks] = [response.now, chunks + (response.chunks?.length ?? 0)];
  };
  await send({ op: "new" });
  for (const text of [
    "sim cluster etcd --version 3.6 --snapshot-count 20 --snapshot-catchup-entries 2; sim link m1 m2 --latency 150ms",
    "for i in {1..60}; do etcdctl put k$((i % 9)) $i; etcdctl del k$((i % 4)); done",
    "sim crash m3; for i in {1..40}; do etcdctl put late $i; done; sleep 60; sim start m3; sleep 60",
    "sim isolate m1; sleep 60; sim pause m2; sleep 100; sim wipe m3; sleep 200",
  ]) {
    await send({ op: "submit", text });
  }
  while (now < 500_000_000) {
    await send({ op: "advance", until: now + 1_700_123 });
    seen.push({ time: now, expected: structuredClone(picture(unbroken, now)) });
  }

  expect(chunks).toBeGreaterThan(2);
  for (const { time, expected } of [...seen.toReversed(), ...seen]) {
    expect(picture(await store.worldAt(time), time), `at ${time}`).toEqual(expected);
  }
});
