// Writes long logs, for the tests and the benchmark of the page's reader.
import { appendFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const incident = new URL("../../engine/evidence/testdata/etcd-leader-killed-then-paused/", import.meta.url);
const roundMilliseconds = 30_000;

/** One real incident over and over, which has far more events to a megabyte than a real cluster's log. */
export function writeLongLogs(folder, bytes) {
  const names = ["m1.log", "m2.log", "m3.log"];
  const texts = names.map((name) => readFileSync(new URL(name, incident), "utf8"));
  const rounds = Math.ceil(bytes / texts.join("").length);
  return names.map((name, member) => {
    const path = join(folder, name);
    writeFileSync(path, "");
    for (let round = 0; round < rounds; round++) {
      const later = (second) =>
        new Date(Date.parse(`${second}Z`) + round * roundMilliseconds).toISOString().slice(0, 19);
      appendFileSync(path, texts[member].replace(/(?<="ts":")[^."]+/g, later));
    }
    return path;
  });
}
