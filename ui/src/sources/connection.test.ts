import { afterEach, expect, test, vi } from "vitest";
import { inWorker } from "./connection";

afterEach(() => vi.useRealTimers());

async function connect() {
  vi.useFakeTimers();
  const worker = { postMessage: vi.fn(), terminate: vi.fn() };
  const say = (data) => worker.onmessage({ data });
  const opening = inWorker(worker, "engine.wasm", () => undefined);
  say({ response: "" });
  return { worker, say, connection: await opening };
}

test("a slow request is not taken for death, nor is one that waits behind it", async () => {
  const { say, connection } = await connect();
  const answers = Promise.all([connection.ask("", "hunt", 600), connection.ask("", "advance", 60)]);
  say("begun");
  vi.advanceTimersByTime(500_000);
  for (const news of [{ response: "a" }, "begun", { response: "b" }]) say(news);
  expect(await answers).toEqual([{ response: "a" }, { response: "b" }]);
});

test("a stuck worker is ended, and only the request that it began is blamed", async () => {
  const { worker, say, connection } = await connect();
  const answers = Promise.allSettled([connection.ask("", "advance", 60), connection.ask("", "type", 60)]);
  say("begun");
  vi.advanceTimersByTime(61_000);
  expect((await answers).map(({ reason }) => reason.during)).toEqual(["advance", undefined]);
  expect(worker.terminate).toHaveBeenCalled();
});

test("an error event ends the connection", async () => {
  const { worker, connection } = await connect();
  const answer = connection.ask("", "advance", 60);
  worker.onerror({ message: "out of memory", preventDefault: () => undefined });
  await expect(answer).rejects.toThrow("out of memory");
  expect(connection.dead).toBe(true);
});
