import { readFileSync } from "node:fs";
import { expect, onTestFinished, test, vi } from "vitest";
import { library, loadEngine } from "../../testing/engine";
import { App } from "../app";
import { fromLink, toLink } from "../link";
import { LiveWorkspace } from "./workspace";

const engine = await loadEngine();

const request = (at, call, target, body, header = "") =>
  `${at}s ${call} request ${["app", "m1", "POST", target, header, JSON.stringify(body)].map((text) => JSON.stringify(text)).join(" ")}\n`;
const put = (at, call, key, header) => request(at, call, "/v3/kv/put", { key: btoa(key) }, header);

/** A live workspace whose server is played by the test. */
function connect() {
  const sent = [];
  const complaints = [];
  const socket = { send: (message) => sent.push(JSON.parse(message)), close() {} };
  const workspace = new LiveWorkspace(
    engine,
    (text) => complaints.push(text),
    "TOKEN",
    () => socket,
  );
  socket.onopen();
  const tell = async (batch) => {
    socket.onmessage({ data: JSON.stringify({ clock: batch.now, ...batch }) });
    do await workspace.player.frame(16);
    while (workspace.player.end.value < workspace.live.feed.horizon);
  };
  return { workspace, socket, sent, complaints, tell, ...workspace };
}

const setUp = ["sim cluster etcd"];
const shown = ({ player }) => player.source.history.terminal.map(({ text }) => text).join("\n");

test("input goes to the server, and acts only when it comes back", async () => {
  const { workspace, player, sent, tell } = connect();
  await tell({ setUp, lines: put("5.000", 1, "theirs"), now: 6e6 });
  await player.seek(4e6);
  await player.input({ op: "type", text: "etcdctl get theirs" });
  expect(sent).toEqual([
    { op: "hello", text: "TOKEN" },
    { op: "type", text: "etcdctl get theirs" },
  ]);
  expect(player.following.value).toBe(true);
  expect(shown(workspace)).not.toContain("theirs");

  await tell({ inputs: [{ t: 6e6, request: sent[1] }], now: 7e6 });
  expect(shown(workspace)).toContain("etcdctl get theirs\ntheirs\n");
  expect(player.simulation.branches.all.value).toHaveLength(1);
});

test("the clock is the server's, and a pause holds only the cursor", async () => {
  const { player, tell } = connect();
  await tell({ setUp, now: 6e6 });
  const paused = player.cursor.value;
  await player.stepForward();
  expect(player.end.value).toBe(paused);
  await tell({ now: 8e6, clock: 20e6 });
  expect([player.cursor.value, player.end.value]).toEqual([paused, paused + 2e6]);
  expect(player.simulation.lag.value).toBe(12);
});

test("a digest that differs is told", async () => {
  const { live, tell } = connect();
  await tell({ setUp, now: 6e6, digest: "other", end: "stopped" });
  expect(live.differsAt.value).toBe(6e6);
});

test("an ID that the set-up has bound stands for ours in what is typed later", async () => {
  const { workspace, tell } = connect();
  const theirs = "694d5765fc71500b";
  await tell({
    setUp: ["etcdctl lease grant 600"],
    copied: [`lease ${theirs} granted with TTL(600s)`],
    inputs: [{ t: 5e6, request: { op: "type", text: `etcdctl lease revoke ${theirs}` } }],
    now: 6e6,
  });
  expect(shown(workspace)).toMatch(/lease \w+ revoked/);
});

/** Drops the socket, and lets the wait before the next try go by. */
function drop(socket) {
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  socket.onclose();
  vi.runOnlyPendingTimers();
  vi.useRealTimers();
}

test("after its socket drops, a page makes the run that it would have made", async () => {
  const lines = [put("5.000", 1, "a"), put("6.500", 2, "b"), put("7.500", 3, "c")];
  const inputs = [5.5e6, 7e6].map((t) => ({ t, request: { op: "type", text: `etcdctl put typed ${t}` } }));
  const steady = connect();
  await steady.tell({ setUp, lines: lines.join(""), inputs, now: 8e6, end: "stopped" });

  const { live, player, socket, sent, complaints, tell } = connect();
  await tell({ setUp, lines: lines[0], inputs: [inputs[0]], now: 6e6 });
  drop(socket);
  await player.input({ op: "type", text: "echo lost" });
  expect(complaints).toEqual(["That was not sent: the page is not connected to the run."]);
  socket.onopen();
  await tell({ now: 0, end: "crowded" });
  expect([live.feed.isReconnecting.value, live.end.value]).toEqual([true, undefined]);
  drop(socket);
  await tell({ setUp, lines: lines[0] + lines[1], inputs, now: 7e6 });
  expect(live.feed.isReconnecting.value).toBe(false);
  drop(socket);
  await tell({ setUp, lines: lines[0], inputs: [inputs[0]], now: 6e6 });
  await tell({ lines: lines[1] + lines[2], inputs: [inputs[1]], now: 8e6, end: "stopped" });
  expect(sent.map(({ op }) => op)).toEqual(["hello", "hello"]);
  expect(live.digest).toMatch(/^\w{64}$/);
  expect(live.digest).toBe(steady.live.digest);
});

test("a page gives up on a run that stays away", async () => {
  const { live, player, socket, tell } = connect();
  await tell({ setUp, now: 6e6 });
  for (let count = 0; count < 7; count++) {
    expect(live.feed.end.value).toBeUndefined();
    drop(socket);
  }
  await player.frame(16);
  expect([live.end.value, live.feed.isReconnecting.value]).toEqual(["lost", false]);
});

test("a saved file is held against its run once, however many steps lead to its end", async () => {
  let comparisons = 0;
  const app = new App((request) => {
    comparisons += Number(request.op === "compare");
    return engine(request);
  }, library);
  const steps = [1, 2, 3, 4].map((n) => `$ sim inputs <<'EOF'\n> ${put(`${n}.000`, n, "k")}> EOF\n$ sleep 1\n`);
  await app.openFile("run.t", new Blob(["$ sim cluster etcd\n", ...steps]));
  const { reading } = app.workspace;
  await vi.waitFor(() => expect(comparisons).toBe(1));
  await reading.goTo(reading.last, { instantly: true });
  await vi.waitFor(() => expect(reading.digest.value).toBeDefined());
  expect([comparisons, reading.mismatches.value]).toEqual([2, []]);
  expect(reading.steps.at(-1).title).toBe("Replay it, for 1 s");
});

test("a link replays the programs, has its own format, and holds none of their secrets", async () => {
  const { workspace, complaints, tell } = connect();
  const lines = [
    request("5.000", 1, "/v3/auth/user/add", { name: "root", password: "hunter2" }),
    put("5.100", 2, "early", "Authorization: Bearer real.jwt.token\n"),
    put("5.900", 3, "late"),
  ].join("");
  await tell({ setUp, lines, now: 6e6, end: "stopped" });
  expect(JSON.stringify(workspace.save())).not.toContain("/v3/");

  const link = await toLink(await workspace.share());
  const saved = await fromLink(link);
  expect(link).toMatch(/^run=2\./);
  expect(JSON.stringify(saved)).toContain("/v3/auth/user/add");
  expect(JSON.stringify(saved)).not.toMatch(/hunter2|real\.jwt|TOKEN/);

  const app = new App(engine, library);
  await app.open(link);
  const { player } = app.workspace;
  expect([app.notice.value, complaints, player.simulation.digest]).toEqual([undefined, [], saved.digest]);

  // A branch leaves behind what the program did later.
  await player.seek(5.5e6);
  await player.input({ op: "submit", text: "sleep 1; etcdctl get '' --prefix --keys-only" });
  await player.simulation.fastForward();
  expect(shown(app.workspace)).toContain("early");
  expect(shown(app.workspace)).not.toContain("late");
  expect(app.workspace.save().format).toBe(2);
});

test("a link of format 2 opens", async () => {
  const app = new App(engine, library);
  await app.open(readFileSync(new URL("../../testing/format-2.link", import.meta.url), "utf8").trim());
  const requests = app.workspace.player.source.history.requestsBySender.get("connection 1");
  expect(requests.map(({ text }) => text)).toEqual(["put colour blue"]);
});
