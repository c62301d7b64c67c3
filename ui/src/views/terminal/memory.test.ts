import { expect, test } from "vitest";
import { TerminalMemory } from "./memory";

function newStorage() {
  const items = new Map();
  const storage = {
    getItem: (key) => items.get(key) ?? null,
    setItem: (key, value) => items.set(key, value),
    removeItem: (key) => items.delete(key),
  };
  return () => storage;
}

test("the latest lines that fit, and the draft, outlive the page", () => {
  const storage = newStorage();
  const memory = new TerminalMemory(storage);
  for (let i = 0; i < 300; i++) memory.remember(`echo ${i}`);
  for (const line of ["echo 299", " ", "x".repeat(200_000)]) memory.remember(line);
  memory.draft = "sim cr";
  expect(memory.entered.at(-1)).toHaveLength(200_000);
  const reloaded = new TerminalMemory(storage);
  expect(reloaded.entered).toHaveLength(199);
  expect(reloaded.entered.slice(-2)).toEqual(["echo 298", "echo 299"]);
  expect(reloaded.draft).toBe("sim cr");
});

test.each(["{", "7", "[1, null]", '{"length": 3}'])("stored %s is passed over", (stored) => {
  const memory = new TerminalMemory(() => ({ ...newStorage()(), getItem: () => stored }));
  expect([memory.entered, memory.draft]).toEqual([[], ""]);
});

test("it works with the storage blocked", () => {
  const memory = new TerminalMemory(() => {
    throw new Error("denied");
  });
  memory.remember("help");
  memory.draft = "sim";
  expect([memory.entered, memory.draft]).toEqual([["help"], "sim"]);
});
