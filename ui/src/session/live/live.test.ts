import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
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
  const workspace = new LiveWorkspace(engine, (text) => complaints.push(text), "TOKEN", socket);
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

test("a digest that differs is told, and so is a lost socket", async () => {
  const { live, player, socket, tell } = connect();
  await tell({ setUp, now: 6e6, digest: "other" });
  socket.onclose();
  await player.frame(16);
  expect([live.differsAt.value, live.end.value]).toEqual([6e6, "lost"]);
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
