// `raftarium up` beside three real etcd members.
import { execFileSync } from "node:child_process";
import { ms, quantile, report, repository } from "./site.mjs";

const megabytes = (bytes) => `${(bytes / 1e6).toFixed(0)} MB`;

export function up() {
  execFileSync("make", [".tools/etcd"], { cwd: repository });
  const lines = execFileSync("go", ["run", "./server/cmd/upbench"], { cwd: repository, encoding: "utf8" });
  const rounds = lines
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  const median = (figure) => quantile(rounds.map(figure), 0.5);
  const compare = (label, name, show, ratioLabel, ratio, target) => {
    report(`Up: ${label}`, show(median((round) => round.up[name])));
    report("  three real members", show(median((round) => round.etcd[name])));
    report(`  ${ratioLabel}`, median((round) => ratio(round.up[name], round.etcd[name])).toFixed(2), target);
  };
  const share = (ours, theirs) => ours / theirs;
  const speedUp = (ours, theirs) => theirs / ours;
  compare("first write", "firstWriteSeconds", (seconds) => ms(seconds * 1000), "times faster", speedUp, "at least 10");
  compare("puts a second", "putsPerSecond", (rate) => rate.toFixed(0), "times as many", share, "at least 2");
  compare("CPU time", "cpuSeconds", (seconds) => `${seconds.toFixed(1)} s`, "share", share);
  compare("memory after one write", "idleBytes", megabytes, "share", share, "under 0.5");
  compare("memory after the puts", "loadedBytes", megabytes, "share", share, "under 0.5");
}
