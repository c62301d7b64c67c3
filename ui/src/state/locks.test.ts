import { expect, test } from "vitest";
import { Player } from "../session/player";
import { loadEngine } from "../testing/engine";
import { History } from "./history";
import { holdingsIn, isMistaken, keyOfLock, sessionNamed } from "./locks";
import { endOfDelay } from "./sessions";

const engine = await loadEngine();
const second = 1_000_000;

const create = (name, fields, at = "localhost") =>
  `${name}=$(curl -s -X PUT -d '{"Name": "${name}", ${fields}}' ${at}:8500/v1/session/create | jq -r .ID)`;
const acquire = (name, at = "localhost") => `curl -s -X PUT -d ${name} "${at}:8500/v1/kv/leader?acquire=$${name}"`;

/** Runs command lines on the real engine, in a datacenter that s1 leads, and returns ways to read its history. */
async function run(...lines) {
  const player = Player.simulating(engine, expect.unreachable);
  await player.input({ op: "submit", text: ["sim cluster consul", "sim elect s1", ...lines].join("; ") });
  await player.simulation.fastForward();
  const { history } = player.scene.value;
  const when = (words) => history.moments.findLast(({ text }) => text.includes(words)).t;
  const at = async (time) => holdingsIn({ history, time, world: await player.source.worldAt(time) }, "dc1");
  const news = history.moments.filter(({ weight }) => weight !== "detail").map(({ text }) => text);
  return { history, when, at, news, end: player.end.value };
}

test("a session's life is told in order, and each moment of it can be gone back to", async () => {
  const { news, when, at, end } = await run(
    create("ann", '"TTL": "10s"'),
    create("bob", '"Behavior": "delete"'),
    acquire("ann"),
    "sleep 22",
    acquire("bob"),
    "sleep 15",
    acquire("bob"),
  );
  expect(news.filter((text) => /session|lock/i.test(text) && !/sends|answers/.test(text))).toEqual([
    "s1 creates session ann, on node s1. Its TTL is 10 s, and the leader will wait 20 s for a renewal.",
    "s1 creates session bob, on node s1. It has no TTL, so no timer ends it.",
    "Session ann now holds the lock on leader, with LockIndex 1.",
    "A lock delay begins on leader: nobody may lock it for 15 s, so that its last holder has time to notice.",
    "Session ann has expired: nobody renewed it before the leader’s timer ran out.",
    "Session ann no longer holds leader.",
    expect.stringMatching(
      /^s1 refuses the lock on leader\. Nobody holds it, but its lock delay has 1[23][\d.]* s to run/,
    ),
    "The lock delay on leader is over. A session may lock it again.",
    "Session bob now holds the lock on leader, with LockIndex 2.",
  ]);
  expect(when("is over")).toBe(when("delay begins") + 15 * second);

  const last = await at(end);
  const [ann, bob] = last.sessions.map(({ session }) => session.id);
  expect(last.locks).toMatchObject([{ key: "leader", holder: bob, lockIndex: 2, delay: undefined }]);
  const delayed = await at(when("refuses"));
  expect(delayed.locks).toMatchObject([{ holder: undefined, lockIndex: 1, delay: { member: "s1", session: ann } }]);
  expect(delayed.sessions[0].session.cause).toBe("expired");
  const held = await at(when("ann now holds"));
  expect(held.locks).toMatchObject([{ holder: ann, lockIndex: 1 }]);
  expect(held.sessions.map(({ timer }) => timer?.expiry)).toEqual([
    when("creates session ann") + 20 * second,
    undefined,
  ]);
  expect(
    ["bob", "on s1", ann.slice(0, 8), "eve"].map((words) => sessionNamed(last.sessions, words)?.session.id),
  ).toEqual([bob, bob, ann, undefined]);
});

test("a timer dies with its leader, and the next starts it in full", async () => {
  const { when, at, end } = await run(create("ann", '"TTL": "30s"', "s2"), "sleep 20", "sim crash s1", "sleep 25");
  const leaderless = await at(when("s1 is killed") + second / 10);
  expect([leaderless.hasLeader, leaderless.sessions[0].timer]).toEqual([false, undefined]);
  expect((await at(end)).sessions[0].timer).toEqual({
    expiry: when("again in full") + 60 * second,
    length: 60 * second,
  });
});

test("a failed check ends a session, and servers that replay their logs start its delay again in few words", async () => {
  const { history, news, when, at, end } = await run(
    create("ann", '"LockDelay": "40s"', "s3"),
    acquire("ann"),
    "sim crash s3; sleep 70",
    "sim crash s1 s2; sim start s1 s2; sleep 25",
  );
  expect(news).toContain("Session ann ends, because the check serfHealth on s3 has failed.");
  expect(news.filter((text) => text.includes("now holds"))).toHaveLength(1);
  expect(history.moments.map(({ text }) => text)).toContainEqual(
    expect.stringMatching(/^s1 applies entry \d+ \(session\) again/),
  );
  expect(await at(when("starts again"))).toMatchObject({ hasStore: false, locks: [] });
  expect((await at(end)).hasStore).toBe(true);
  expect(endOfDelay((await at(end)).locks[0].delay)).toBe(when("starts the lock delay on leader again") + 40 * second);
});

test("a holder that is frozen goes on believing, after the store has given its lock to another", async () => {
  const { history, at, end } = await run(
    "consul lock -name ann jobs sleep 999 & ann=$!; sleep 1",
    "consul lock -name bob jobs sleep 999 & sleep 1",
    "kill -STOP $ann; sleep 60",
  );
  const { locks, sessions } = await at(end);
  const nameOf = ({ lease }) => sessions.find(({ session }) => session.id === lease).session.name;
  expect(locks.map(({ key }) => key)).toEqual([keyOfLock({ history, time: end }, "jobs")]);
  expect(locks[0].beliefs.map((belief) => [nameOf(belief), isMistaken(belief, locks[0])])).toEqual([
    ["ann", true],
    ["bob", false],
  ]);
});

test("a server's notes go when it stops or its store is replaced, and a later note replaces an earlier one", () => {
  const history = new History();
  const note = (t, member, delay) => history.add({ type: "lockDelay", t, member, key: "k", session: "a", delay });
  for (const member of ["s1", "s2", "s3", "s4"]) note(0, member, 100);
  history.add({ type: "member", t: 10, member: "s1", cluster: "dc1", status: "crashed" });
  history.add({ type: "keys", t: 10, member: "s2", index: 9, store: {}, source: "snapshot" });
  note(10, "s3", 5);
  history.add({ type: "member", t: 10, member: "s4", cluster: "dc1", status: "paused" });
  const noting = (time) => ["s1", "s2", "s3", "s4"].filter((name) => history.sessions.delaysOn(name, time).has("k"));
  expect([5, 12, 20, 100].map(noting)).toEqual([["s1", "s2", "s3", "s4"], ["s3", "s4"], ["s4"], []]);
});
