import { expect, test } from "vitest";
import { Player } from "../../session/player";
import { loadEngine } from "../../testing/engine";
import { addressOf, concerns, entriesIn, gateOf, heldAt } from "./address";
import { deliveryOf } from "./delivery";
import { accountOf, fieldsOf } from "./wording";

const engine = await loadEngine();

/** Runs commands, and returns the player and every message sent. */
async function play(text) {
  const sent = [];
  const player = Player.simulating(async (request) => {
    const response = await engine(request);
    sent.push(...(response.events ?? []).filter(({ type }) => type === "message"));
    return response;
  }, expect.unreachable);
  await player.input({ op: "submit", text });
  await player.simulation.fastForward();
  return { player, sent };
}

test("a message's address holds it alone, and then releases it", async () => {
  const { player, sent } = await play("sim elect m1; sim link m1 m2 --latency 100ms; etcdctl put a 1; etcdctl put b 2");
  const [first, second] = sent.filter(({ to, kind, count }) => to === "m2" && kind === "append" && count).slice(-2);
  const delivery = (message) => deliveryOf(player.scene.value, message, player.cursor.value);
  const run = async (text) => {
    await player.input({ op: "submit", text });
    await player.simulation.fastForward();
  };
  await run(`sim hold ${addressOf(second)}`);
  expect([delivery(first), delivery(second)]).toEqual([{ state: "flying" }, { state: "flying", due: "hold" }]);
  await run("sleep 0.11");
  expect([delivery(first).state, delivery(second).state]).toEqual(["delivered", "held"]);

  const { world, history } = player.scene.value;
  expect(heldAt(gateOf(world, second))).toEqual([second]);
  const [entry] = entriesIn(world, second);
  expect(history.entry(entry).label).toBe("put b");
  const related = sent.filter((message) => concerns(world, message, entry)).map((message) => accountOf(message)[0]);
  expect(related.sort()).toEqual([
    `m1 sends entry ${entry.index} to m2`,
    `m1 sends entry ${entry.index} to m3`,
    `m3 tells m1 that it has entry ${entry.index}`,
  ]);
  expect(concerns(world, second, { ...entry, term: entry.term + 1 })).toBe(false);

  await run(`sim release ${addressOf(second)}`);
  expect(player.scene.value.world.members.get("m2").log.last).toBe(entry.index);
  expect(heldAt(gateOf(player.scene.value.world, second))).toEqual([]);
  expect(delivery(second).state).toBe("released");
});

test("every kind of message is put in words, with no gaps", async () => {
  const { sent } = await play(
    "sim cluster etcd --snapshot-count 3 --snapshot-catchup-entries 1; sim elect m1; sim crash m3; " +
      "for i in {1..9}; do etcdctl --endpoints=m2 put a $i; done; etcdctl --endpoints=m2 get a; sim start m3; sleep 1; " +
      "sim drop m1 m2 --type append --count 1; etcdctl put b 1; sim elect m2; sim cluster consul; sim elect s1; consul kv put -http-addr s2 k v",
  );
  expect(new Set(sent.map(({ kind }) => kind)).size).toBe(11);
  for (const message of sent) expect([accountOf(message), fieldsOf(message)].join()).not.toMatch(/undefined|NaN/);
  const refusal = sent.findLast(({ from, refused }) => from === "m2" && refused);
  expect(Object.fromEntries(fieldsOf(refusal))).toEqual({
    Term: String(refusal.term),
    "No match at": String(refusal.index),
    "Hint: may match at": `${refusal.index - 1}, term ${refusal.term}`,
  });
});
