import { expect, test } from "vitest";
import { KeyOrder } from "./key-order";

const holding = (pairs) => ({ keys: new Map(Object.entries(pairs).map(([key, value]) => [key, { key, value }])) });

test("keys that differ come first and deleted ones last, as keys come and go", () => {
  const order = new KeyOrder();
  const rows = (stores, written = [], deleted = []) =>
    order.rows(stores.map(holding), new Set(written), new Set(deleted));
  expect(rows([{ k10: "a", k2: "a" }])).toEqual(["k2", "k10"]);
  const both = { k10: "a", k3: "a", k1: "a", w: "" };
  const stores = [
    { ...both, z: "1" },
    { ...both, z: "2", y: "" },
  ];
  expect(rows(stores, ["w", "z"], ["k2", "k1"])).toEqual(["y", "z", "w", "k1", "k3", "k10", "k2"]);
  expect(rows([{ k3: "a" }])).toEqual(["k3"]);
});
