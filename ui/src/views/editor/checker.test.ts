import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { Checker } from "./checker";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

test("it waits for a pause, runs one check at a time, and drops stale answers", async () => {
  const [asked, reported] = [[], []];
  const checker = new Checker(
    ({ text }) => {
      asked.push(text);
      return new Promise((resolve) => setTimeout(resolve, 5000, [{ line: 1, message: text, severity: "error" }]));
    },
    ([{ message }]) => reported.push(message),
  );
  for (const [text, wait] of Object.entries({ hasty: 100, slow: 1000, overtaken: 1000, last: 20_000 })) {
    checker.request({ name: "a.t", text });
    await vi.advanceTimersByTimeAsync(wait);
  }
  expect(asked).toEqual(["slow", "last"]);
  expect(reported).toEqual(["last"]);
});

test("a check that fails says why", async () => {
  const report = vi.fn();
  new Checker(() => Promise.reject(new Error("no engine")), report).request({ name: "a.t", text: "" });
  await vi.runAllTimersAsync();
  expect(report.mock.calls).toEqual([
    [[{ line: 0, severity: "warning", message: expect.stringContaining("no engine") }]],
  ]);
});
