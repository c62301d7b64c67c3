import { readdirSync, readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { abbreviated } from "../../state/tell-logged";
import { isServerLog } from "../server-log";
import { readDocument } from "./document";
import { classify, pointToCommand } from "./inputs";
import { InspectionWorkspace } from "./workspace";

const inRepository = (path: string) => new URL(`../../../../${path}`, import.meta.url);
const fixture = readFileSync(inRepository("server/wire/inspection/testdata/format-1.json"), "utf8");
const evidence = (path: string) => readFileSync(inRepository(`engine/evidence/testdata/${path}`));
const open = async (text: string) => InspectionWorkspace.open(await readDocument(new Blob([text])), expect.fail);

test("an inspection that was stored in format 1 opens whole", async () => {
  const { player, stored, trace, document, source } = await open(fixture);
  expect(player.selection.value).toEqual({ entry: { cluster: "etcd", index: 30, term: 2 } });
  expect(trace.history.moments).toHaveLength(document.report.events.length);
  expect(source.outline.reigns.get("etcd")?.[0]).toMatchObject({ leader: "m2", term: 2 });

  const failure = document.report.events.findIndex(({ kind }) => kind === "apply-failed");
  await player.seek(trace.history.moments[failure].t);
  expect(source.timeOfDay(player.cursor.value)).toBe("18:46:26.186");
  expect(player.scene.value.observed.leaderOf("etcd").name).toBe("m2");
  const { members } = stored.scene.value.world;
  expect(["m1", "m2", "m3"].map((name) => members.get(name).keys.get("k2").value)).toEqual([
    expect.stringContaining("2 bytes"),
    expect.stringContaining("3 bytes"),
    expect.stringContaining("3 bytes"),
  ]);
});

test("times are in the zone of the logs, and have a date if those go past midnight", async () => {
  const document = JSON.parse(fixture);
  document.report.zone = 2 * 3600;
  expect((await open(JSON.stringify(document))).source.timeOfDay(0)).toMatch(/^20:46:19\.\d{3}$/);
  document.end = 86_400_000_000;
  expect((await open(JSON.stringify(document))).source.timeOfDay(document.end)).toMatch(/^Dec 30 20:46:19/);
});

test.each([
  ["from a newer release", (document) => (document.format = 2)],
  ["report.clusters.0.members is not valid", (document) => (document.report.clusters[0].members = 3)],
  ["report.events.2.time is not valid", (document) => (document.report.events[2].time = 1e300)],
  ["trace.events.1.members is not valid", (document) => delete document.trace.events[1].members],
])("a stored inspection is refused: %s", async (reason, damage) => {
  const document = JSON.parse(fixture);
  damage(document);
  await expect(open(JSON.stringify(document))).rejects.toThrow(reason);
});

test("a file is known by its content", async () => {
  const kindOf = async (content) => (await classify({ name: "file", content: new Blob([content]) })).kind;
  const wrappers = [
    (line) => line,
    (line) => `Dec 29 18:46:19 host unit[12]: ${line}`,
    (line) => `2026-12-29T18:46:19.266390000Z stderr F ${line}`,
    (line) => JSON.stringify({ log: `${line}\n`, stream: "stderr" }),
  ];
  for (const path of [
    "etcd-18667/m1.log",
    "etcd-leader-killed-then-paused/m1.log",
    "consul-leader-killed-then-leave/s1.log",
  ]) {
    const text = String(evidence(path));
    for (const wrap of wrappers) expect(await kindOf(text.split("\n").map(wrap).join("\n")), path).toBe("log");
    expect(await kindOf(gzipSync(text))).toBe("log");
    expect(await kindOf(Buffer.from(`\ufeff${text}`, "utf16le"))).toBe("log");
  }
  expect(await kindOf(evidence("etcd-18667/data.tar.gz"))).toBe("archive");
  expect(await kindOf(evidence("etcd-leader-killed-then-paused/snapshot.db"))).toBe("data");
  expect(await kindOf(fixture)).toBe("document");
  expect(await kindOf("")).toBe("other");
});

test("no story, report or session is taken for a log, even if it quotes one", () => {
  const log = String(evidence("etcd-18667/m1.log"));
  expect(isServerLog(`$ journalctl -u etcd\n${log}`)).toBe(true);
  expect(isServerLog(`It broke:\n\n\`\`\`\n${log}\`\`\`\n`)).toBe(false);
  expect(isServerLog(`$ etcdctl put a b\n${log}`)).toBe(false);
  for (const name of readdirSync(inRepository("scenarios"), { recursive: true }))
    if (/\.(md|t)$/.test(name))
      expect(isServerLog(readFileSync(inRepository(`scenarios/${name}`), "utf8")), name).toBe(false);
});

test.each([
  "### What happened?\n\nA member died.\n\nLOG",
  "My put is lost. The log says:\nLOG\nSteps:\n1. etcdctl put a b",
  "It broke after this.\nETCDCTL_API=3 ./bin/etcdctl put a b\nLOG",
])("a report without fences stays a report, though it is mostly a log: %j", (report) => {
  expect(isServerLog(report.replace("LOG", String(evidence("etcd-18667/m1.log"))))).toBe(false);
});

test("a log is no report for a greeting, the command that printed it, or other programs' lines", () => {
  const consul = String(evidence("consul-leader-killed-then-leave/s2.log"));
  for (const head of ["Here is the log of s2:", "$ consul agent -server", "$ consul monitor"])
    expect(isServerLog(`${head}\n${consul}`), head).toBe(true);
  const others = "Dec 29 18:46:19 host kubelet[7]: Probe of etcd failed\n".repeat(100);
  expect(isServerLog(`${others}Dec 29 18:46:20 host consul[12]: ${consul}`)).toBe(true);
});

test("a quiet week leaves most of the timeline to the incident, and can still be sought in", async () => {
  const document = JSON.parse(fixture);
  const incidentEnd = document.end;
  document.end += 7 * 86_400_000_000;
  const { outline, end } = (await open(JSON.stringify(document))).source;
  expect(outline.positionOf(incidentEnd) / outline.positionOf(end)).toBeGreaterThan(0.5);
  for (const time of [0, incidentEnd, end / 2, end])
    expect(outline.timeAt(outline.positionOf(time))).toBeCloseTo(time, -1);
});

test("logs that are read again open where the reader was", async () => {
  const [earlier, later] = [await open(fixture), await open(fixture)];
  await earlier.chooseLine(20);
  await later.resume(earlier);
  expect(later.chosenLine).toBe(20);
  expect(later.player.cursor.value).toBe(earlier.player.cursor.value);
});

test.each([
  [
    ["/var/log/a/m1.log", "/var/log/b/m2.log"],
    ["m1.log", "m2.log"],
  ],
  [
    ["/var/log/a/etcd.log", "/var/log/b/etcd.log"],
    ["a/etcd.log", "b/etcd.log"],
  ],
  [
    [1, 2].map((node) => `pods/kube-system_etcd-ip-10-0-0-${node}/etcd/0.log`),
    ["…-10-0-0-1/etcd/0.log", "…-10-0-0-2/etcd/0.log"],
  ],
])("the paths %j are cited in brief, and stay distinct", (paths, brief) => {
  expect(abbreviated(paths)).toEqual(brief);
});

test("the files of a data folder are named once, by the folder", async () => {
  const names = ["m1.etcd/member/wal/0.wal", "m1.etcd/member/wal/0.tmp", "m1.etcd/member/snap/db"];
  const inputs = await Promise.all(names.map((name) => classify({ name, content: new Blob([]) })));
  expect(pointToCommand(inputs)).toMatch(/^Not read here: m1\.etcd\. .*raftarium inspect/);
});
