import { expect, test } from "vitest";
import { moveOnto } from "../../session/files";
import { library, loadEngine } from "../../testing/engine";
import { byRelease, bySymptom, incidentsAmong } from "./incidents";
import { matches, shelve } from "./shelves";
import { readVersion, versionsOf } from "./versions";

const nameOf = (text) => {
  const reading = readVersion(text);
  return reading?.release ? `${reading.release.product} ${reading.release.version}` : reading;
};

test.each([
  ["3.5.9", "etcd 3.5.9"],
  [" v3.5.9 ", "etcd 3.5.9"],
  ["3.5", "etcd 3.5.37"],
  ["3.5.x", "etcd 3.5.37"],
  ["etcd Version: 3.5.9 Git SHA: bdbbde998 Go Version: go1.19.9", "etcd 3.5.9"],
  ["go1.19.9 etcd 3.5.9", "etcd 3.5.9"],
  ["3.5.9-0", "etcd 3.5.9"],
  ["registry.k8s.io/etcd:3.5.9-0", "etcd 3.5.9"],
  ["bitnami/etcd:3.5.9-debian-11-r4", "etcd 3.5.9"],
  ["etcd-v3.4.23-linux-amd64.tar.gz", "etcd 3.4.23"],
  ['{"etcdserver":"3.5.9","etcdcluster":"3.5.0"}', "etcd 3.5.9"],
  ["127.0.0.1:2379, 8e9e05c52164694d, 3.5.9, 2.1 MB, true", "etcd 3.5.9"],
  ["v3.7.0-RC.0", "etcd 3.7.0-rc.0"],
  ["Consul v1.2.2", "Consul 1.2.2"],
  ["1.15.2+ent", "Consul 1.15.2"],
  ["0.6", "Consul 0.6.0"],
  ["3.3.27", { named: "Version 3.3.27" }],
  ["etcd 3.8", { named: "etcd 3.8" }],
  ["etcd 1.2.2", { named: "etcd 1.2.2" }],
  ["consul 0.4.1", { named: "Consul 0.4.1" }],
  ["consul 1.2.0-beta1", { named: "Consul 1.2.0-beta.1" }],
  ["3", undefined],
  ["latest", undefined],
  ["10.0.0.1", undefined],
])("%j is read as %j", (text, name) => expect(nameOf(text)).toEqual(name));

test("the gallery takes the versions that the engine does, and lists the bugs that those clusters have", async () => {
  const engine = await loadEngine();
  const patches = Array.from({ length: 47 }, (_, patch) => `.${patch}`);
  const versions = [
    ...["3.4", "3.5", "3.6", "3.7"].flatMap((series) =>
      ["", ".0-alpha.0", ".0-beta.1", ".0-rc.0", ".0-rc.1", ...patches].map((rest) => series + rest),
    ),
    ..."0.4.1 0.5 0.6.4 0.7.0 0.9.3 1.0.0 1.2 1.2.2 1.2.3 1.7 1.10.0 1.2.0-rc.1 2.0.0 3.3.27 3.8.0".split(" "),
  ];
  for (const version of versions) {
    const product = version.startsWith("3.") ? "etcd" : "consul";
    const { release } = readVersion(version);
    const bugs = release?.bugs.map(({ name }) => `${name}\n`).join("");
    const start = `sim cluster ${product} --members 1 --version ${version} 2>/dev/null`;
    const list = "sim bug list | awk '$2 == \"on\" {print $1}'";
    const text = release ? `$ ${start}\n$ ${list}\n${bugs}` : `$ ${start} || echo refused\nrefused\n`;
    const { mismatches, error } = await engine({ op: "record", name: "a.t", text });
    expect(error ?? mismatches, version).toBeUndefined();
  }
}, 120_000);

test("a bare series and a release that is newer than the model come with a caution", () => {
  expect(readVersion("3.5.9").release.caution).toBeUndefined();
  expect(readVersion("3.5").release.caution).toMatch(/^3.5 is taken as 3.5.37. Other releases/);
  expect(readVersion("0.6").release.caution).toBe("0.6 is taken as 0.6.0.");
  expect(readVersion("3.7.60").release.caution).toMatch(/up to 3.7.4, so this is the list of 3.7.4/);
});

test("a bug may have no first release, or no fix", () => {
  expect(versionsOf({ since: ["3.4.8"], fixedIn: [] })).toBe("Since 3.4.8 · no fixed release");
  expect(versionsOf({ since: [], fixedIn: ["3.4.1", "3.5.2"] })).toBe("Fixed in 3.4.1 and 3.5.2");
});

test("each order has every incident once", async () => {
  const stories = await library.catalogue();
  const incidents = incidentsAmong(stories);
  const namesIn = (groups) => groups.flatMap((group) => group.incidents.map(({ story }) => story.name));
  const titleOf = (groups, name) => groups.find((group) => namesIn([group]).includes(name)).title;
  const all = shelve(stories).incidents.map(({ name }) => name);
  for (const order of [bySymptom, byRelease]) expect(namesIn(order(incidents)).sort()).toEqual(all.sort());
  expect(titleOf(bySymptom(incidents), "etcd-18089")).toBe("My watch missed an event");
  expect(
    ["etcd-18667-repair", "etcd-13766", "etcd-11456", "consul-leave-0.5", "etcd-6103"].map((name) =>
      titleOf(byRelease(incidents), name),
    ),
  ).toEqual(["Up to etcd 3.6", "Up to etcd 3.5", "Up to etcd 3.4", "Up to Consul 0.6", "Tied to no release"]);
  const found = incidents.filter(({ story, symptom }) => matches(story, "my watch missed an event", symptom));
  expect(namesIn([{ incidents: found }])).toContain("etcd-14303");
});

test("the engine moves an incident onto a release, or says why not", async () => {
  const engine = await loadEngine();
  const { story } = (await library.recording("etcd-18089")).data;
  const moved = await moveOnto(engine, "v3.5.9", story);
  expect([moved.name, moved.steps[0].commands]).toEqual(["etcd-18089@3.5.9", ["sim cluster etcd --version 3.5.9"]]);
  await expect(moveOnto(engine, "3.6.0", story)).rejects.toThrow("etcd 3.6.0 does not have the bug etcd-18089");
}, 60_000);
