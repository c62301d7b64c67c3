import { expect, test } from "vitest";
import { Player } from "../session/player";
import { loadEngine } from "../testing/engine";
import { answerOf, requestTextOf, verdictOf } from "./exchanges";
import { isHopOnTrail, isOnTrail, trailOf } from "./journey";
import { requestPhasesOf, sequelOf } from "./request-phases";

const engine = await loadEngine();

/** Runs a command line on the real engine, and returns ways to read its history. */
async function run(text) {
  const player = Player.simulating(engine, expect.unreachable);
  await player.input({ op: "submit", text });
  await player.simulation.fastForward();
  const { history, world } = player.scene.value;
  const exchange = (question) => history.exchanges.all.find(({ request }) => requestTextOf(request) === question);
  const phases = (question) =>
    requestPhasesOf(history, trailOf(history, exchange(question)), [...world.members.keys()]);
  const journey = (question) =>
    phases(question).map(({ text, stops = [] }) => [text, ...stops.map(({ member }) => member).sort()].join(" "));
  return { history, exchange, phases, journey, told: history.moments.map((moment) => moment.text).join("\n") };
}

test("a write is followed from its client to a watch, and no other write's events come with it", async () => {
  const { history, exchange, journey, told } = await run(
    "sim elect m2; etcdctl --endpoints=m3 watch a & etcdctl watch b & sleep 1; etcdctl put a 1; etcdctl put b 2; sleep 1",
  );
  const { index } = exchange("put a 1").entry;
  expect(journey("put a 1").slice(0, 6)).toEqual([
    "Sent to m1",
    "Forwarded to m2",
    `Proposed by m2 as entry ${index}`,
    "On disk at m1 m2 m3",
    "Committed by m2",
    "Applied on m1 m2 m3",
  ]);
  expect(journey("put a 1").slice(6).sort()).toEqual(["Client told it worked: revision 2", "Watch on a told by m3"]);
  const trail = trailOf(history, exchange("put a 1"));
  const own = history.moments.filter((moment) => isOnTrail(trail, moment)).map(({ text }) => text);
  expect(own).toContain(`m2 sends entry ${index} to m3.`);
  expect(own).toContain(`m3 has entry ${index} on disk.`);
  expect(own.join("\n")).not.toMatch(new RegExp(`put b|entry ${index + 1}|watch on b`));
  const carried = history.traffic.hopsOf("etcd").filter((hop) => isHopOnTrail(trail, hop));
  expect(
    carried
      .map(({ message }) => message?.kind ?? "client")
      .sort()
      .join(" "),
  ).toBe("append append append append client client commit commit propose");
  expect(told).toMatch(new RegExp(`A majority \\(m\\d.* and m\\d\\) has entry ${index} on disk: it is committed\\.`));
});

test("a read says what it found and whom it asked, and a refusal is a failure", async () => {
  const { exchange, journey } = await run(
    "sim elect m2; etcdctl put a 1; etcdctl get a; etcdctl get a --consistency=s; etcdctl get a --rev=99",
  );
  expect(journey("get a")).toEqual([
    "Sent to m1",
    "Read index asked of m2",
    "m2 checks that it still leads",
    `m1 told to wait for entry ${exchange("put a 1").entry.index}`,
    "Client answered: value 1",
  ]);
  expect(journey("get a (serializable)")).toEqual(["Sent to m1", "Client answered: value 1"]);
  expect(verdictOf(exchange("get a @99").reply)).toBe("failed");
});

test("two like requests at once each have their own messages", async () => {
  const { history } = await run("sim elect m2; etcdctl put a 1 & etcdctl put a 1 & wait");
  const [first, second] = history.exchanges.all.map((exchange) => trailOf(history, exchange).relays);
  expect([first.length, second.length]).toEqual([1, 1]);
  expect(first[0]).not.toBe(second[0]);
});

test("a write that times out is unknown, and may commit later", async () => {
  const { history, exchange } = await run(
    "sim cluster etcd --check-quorum=false; sim elect m1; sim pause m2 m3; etcdctl put a 1; etcdctl --command-timeout=20s put b 2; etcdctl get a; sim resume m2 m3; sleep 3",
  );
  const outcome = (question) => [
    verdictOf(exchange(question).reply),
    answerOf(exchange(question).reply),
    sequelOf(history, exchange(question))?.text,
  ];
  expect(outcome("put a 1")).toEqual(["unknown", "no answer", "committed later"]);
  expect(outcome("put b 2")).toEqual(["unknown", "request timed out", "committed later"]);
  expect(outcome("get a")).toEqual(["failed", "no answer", undefined]);
});

test("a cut-off leader's write is overwritten, and the sentences say why", async () => {
  const { history, exchange, journey, told } = await run(
    "sim cluster etcd --check-quorum=false; sim elect m1; sim isolate m1; etcdctl put a 1; sim heal; sleep 1",
  );
  expect(journey("put a 1").slice(2)).toEqual([
    "On disk at m1",
    expect.stringMatching(/^Never committed: m[23] commits term \d without it$/),
    "Client left in doubt: no answer",
    "Overwritten on m1",
  ]);
  expect(sequelOf(history, exchange("put a 1")).took).toBe(false);
  expect(told).toMatch(/election timer has run out after [\d.]+ s without word from m1\./);
  expect(told).toMatch(/m1 steps down: it learns from m[23] that term \d has begun\./);
  expect(told).toMatch(/m1 overwrites entry (\d+): its entry \1 is from term \d, and the leader’s from term \d\./);
});

test("Consul's lost leadership is unknown, and its refusal to take a write is a failure", async () => {
  const { exchange } = await run(
    "sim cluster consul; sim elect s1; sim crash s2 s3; consul kv put a 1; consul kv put b 2",
  );
  expect(exchange("put a 1").reply).toMatchObject({ error: "leadership lost while committing log", unknown: true });
  expect(verdictOf(exchange("put b 2").reply)).toBe("failed");
});

test.each([
  [
    "sim cluster consul dc1; sim cluster consul dc2 --members t1; consul-replicate -consul-addr t1 -prefix app@dc1:copy & sleep 1; consul kv put app/a 1; sleep 1; consul kv put app/b 1; sleep 1; consul kv delete app/a; sleep 1",
    "Replicated to dc2 by consul-replicate",
  ],
  [
    "sim cluster etcd dc1; sim cluster etcd dc2 --members t1; etcdctl put app/a 1; etcdctl make-mirror t1 & sleep 1; etcdctl del app/a; sleep 1",
    "Replicated to dc2 by make-mirror",
  ],
])(
  "a put and a delete lead to the entries that they became in another cluster, and back (%#)",
  async (script, text) => {
    const { history, exchange, phases } = await run(script);
    for (const question of ["put app/a 1", "del app/a"]) {
      const copies = phases(question).filter((phase) => /^(Replicated|Skipped)/.test(phase.text));
      expect(copies.map((phase) => phase.text)).toEqual([text]);
      const copy = history.entry(copies[0].link.subject.entry);
      expect(copy.cluster).toBe("dc2");
      expect(copy.label).toMatch(question.startsWith("put") ? /^put \w+\/a$/ : /^(del copy\/a|txn)$/);
      expect(history.lifecycles.of(copy).original).toBe(exchange(question).entry);
    }
    expect(history.requests.every(({ client }) => client === "consul" || client === "etcdctl")).toBe(true);
  },
);

test("an idle minute adds no message to the history, and its heartbeats are still counted", async () => {
  const { history } = await run("sim cluster etcd; sleep 60");
  const beats = history.traffic.heartbeatsOf("etcd");
  expect(history.traffic.hopsOf("etcd").at(-1).t).toBeLessThan(5e6);
  expect(beats.size).toBe(2);
  expect(beats.between(10e6, 20e6)).toEqual({ sent: 200, stopped: 0 });
});

test("a client that gives up while its answer is in flight is not shown as answered", async () => {
  const { history } = await run("for t in {20..45}; do etcdctl put a $t --command-timeout=$((t * 100))us; done");
  const printed = history.terminal.map(({ type, text }) => (type === "output" ? text : "")).join("");
  const seen = printed.match(/OK|deadline exceeded/g).map((line) => (line === "OK" ? "ok" : "unknown"));
  expect(new Set(seen).size).toBe(2);
  expect(history.exchanges.all.map(({ reply }) => verdictOf(reply))).toEqual(seen);
});

test("with two leaders of one term, a write is proposed by the leader that took it", async () => {
  const { journey } = await run(
    `etcdctl snapshot save b.db; sim wipe m1; etcdutl snapshot restore b.db --name m1 --data-dir /data/m1
    sim start m1; sleep 10; etcdctl --endpoints m1 put a 1; etcdctl --endpoints m2 put a 2`,
  );
  expect(journey("put a 1").join("\n")).toContain("Proposed by m1");
  expect(journey("put a 2").join("\n")).toContain("Proposed by m2");
});
