// `raftarium inspect` on 1 GB of logs and two databases of 2 GB, and on a tenth of that. It needs 6 GB in TMPDIR.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { report, repository } from "./site.mjs";

const megabytes = (bytes) => `${(bytes / 1e6).toFixed(0)} MB`;

function measure(share) {
  const tool = `${repository}bin/inspectbench`;
  const folder = mkdtempSync(join(tmpdir(), "inspectbench-"));
  try {
    execFileSync(tool, ["write", folder, String(share)]);
    const logs = readdirSync(folder).filter((name) => name.endsWith(".log"));
    const logBytes = logs.reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);
    const line = execFileSync(tool, ["measure", `${repository}bin/raftarium`, folder], { encoding: "utf8" });
    const result = JSON.parse(line);
    const inputs = `${megabytes(logBytes)} of logs, 2 databases of ${megabytes(result.database.bytes)}`;
    report(`Inspect: ${inputs}`, `${result.seconds.toFixed(1)} s, ${result.cpuSeconds.toFixed(1)} s of CPU`);
    report("  peak of resident memory", megabytes(result.peakBytes), "under 300 MB");
    return result;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** INSPECT_SHARE=0.1 tries it at a tenth of the size. */
export function inspect() {
  execFileSync("go", ["build", "-o", "bin/inspectbench", "./server/cmd/inspectbench"], { cwd: repository });
  const share = Number(process.env.INSPECT_SHARE ?? 1);
  const small = measure(share / 10);
  const large = measure(share);
  report("  CPU time at ten times the size", `${(large.cpuSeconds / small.cpuSeconds).toFixed(1)} times`, "about 10");
}
