import { afterEach, expect, test, vi } from "vitest";
import { TerminalMemory } from "./memory";

afterEach(() => vi.unstubAllGlobals());

test("the latest lines that fit, and the draft, outlive the page", () => {
  const items = new Map();
  vi.stubGlobal("sessionStorage", { getItem: (key) => items.get(key), setItem: (key, value) => items.set(key, value) });
  const memory = new TerminalMemory(true);
  for (let i = 0; i < 300; i++) memory.remember(`echo ${i}`);
  for (const line of ["echo 299", " ", "x".repeat(200_000)]) memory.remember(line);
  memory.setDraft("sim cr");
  expect(memory.entered.at(-1)).toHaveLength(200_000);
  const reloaded = new TerminalMemory(true);
  expect(reloaded.entered).toHaveLength(199);
  expect(reloaded.entered.slice(-2)).toEqual(["echo 298", "echo 299"]);
  expect(items.get("raftarium.terminal.draft.1")).toBe('"sim cr"');
  expect(new TerminalMemory(false).entered).toEqual([]);
  expect(reloaded.draft).toBe("sim cr");
});

test("what may hold a password is recalled, but never stored", () => {
  const items = new Map();
  vi.stubGlobal("sessionStorage", { getItem: (key) => items.get(key), setItem: (key, value) => items.set(key, value) });
  const memory = new TerminalMemory(true);
  memory.setDraft("s3cret", true);
  expect([...items.values()]).toEqual(['""']);
  memory.remember("s3cret", true);
  memory.remember("help");
  memory.setDraft("s3cret");
  expect(memory.entered).toEqual(["s3cret", "help"]);
  expect([...items.values()]).toEqual(['""', '["help"]']);
});

test.each(["{", "7", "[1, null]", '{"length": 3}'])("stored %s is passed over", (stored) => {
  vi.stubGlobal("sessionStorage", { getItem: () => stored });
  const memory = new TerminalMemory(true);
  expect([memory.entered, memory.draft]).toEqual([[], ""]);
});

test("it works with the storage blocked", () => {
  const deny = () => {
    throw new Error("denied");
  };
  vi.stubGlobal("sessionStorage", { getItem: deny, setItem: deny });
  const memory = new TerminalMemory(true);
  memory.remember("help");
  memory.setDraft("sim");
  expect([memory.entered, memory.draft]).toEqual([["help"], "sim"]);
});
