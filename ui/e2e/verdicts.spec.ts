// Open… must judge a file as `raftarium run` does.
import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { expect, inRepository, test } from "./fixtures";
import { openMyRuns } from "./my-runs-fixtures";

const fence = "```";
const files = [
  { name: "fine.sh", text: "etcdctl put a 1\netcdctl get\n" },
  { name: "unknown.sh", text: "etcdctl put a 1\nkubectl get pods\netcdctl get a\n", line: 2, why: /kubectl/ },
  { name: "strict.sh", text: "set -e\netcdctl put a 1\netcdctl get\necho after\n", line: 3, why: /set -e/ },
  { name: "exit.sh", text: "echo one\nexit 3\necho two\n", line: 2, why: /3/ },
  { name: "endless.sh", text: "etcdctl put a 1\nsleep 7h\necho after\n", line: 2, why: /6 simulated hours/ },
  { name: "windows.t", text: "PS C:\\Users\\me> etcdctl put a 1\nKO\n", line: 1, why: /- KO\s+\+ OK/ },
  { name: "bare.md", text: `# Bare\n\n${fence}\n$ etcdctl put a 1\nKO\n${fence}\n`, line: 4, why: /- KO/ },
];

test("the page fails the files that the command line fails, on the same line", async ({ site, page }, info) => {
  await site.open();
  for (const { name, text, line, why } of files) {
    writeFileSync(info.outputPath(name), text);
    const { status, stdout } = spawnSync(inRepository("bin/raftarium"), ["run", info.outputPath(name)], {
      encoding: "utf8",
    });
    expect(status, name).toBe(line ? 1 : 0);
    await site.choose(name, text);
    await expect(page.getByRole("region", { name: "Story" })).not.toContainText("Digest of this run");
    await site.button("Run all").click();
    await expect(page.locator(".digest")).toBeVisible();
    const summary = page.locator(".failure-summary");
    if (!line) {
      await expect(summary).toHaveCount(0);
      continue;
    }
    expect(stdout).toContain(`${name}:${line}`);
    await expect(summary).toContainText(`fails on line ${line}.`);
    if (await site.button("Show why").isVisible()) await site.button("Show why").click();
    await expect(page.locator(".step.current .mismatch")).toContainText(why);
  }
});

test("an opened script is listed in My runs, with its name once", async ({ site, page }) => {
  await site.open();
  await site.choose("mine.sh", "echo one\n");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("mine.sh");
  await expect((await openMyRuns(page)).getByText("mine.sh", { exact: true })).toHaveCount(1);
});

test("a script stops at exit, and its later steps say that they did not run", async ({ site, page }) => {
  await site.open();
  await site.choose("early.sh", "echo one\nexit 0\necho never\n");
  await site.button("Run all").click();
  await expect(page.locator(".step").last()).toContainText("not run");
  await expect(site.log).not.toContainText("never");
  await expect(page.locator(".failure-summary")).toHaveCount(0);
  await page.reload();
  await expect(site.log).toContainText("exit 0");
  await expect(site.log).not.toContainText("never");
});

test("a story says which of its blocks were not played", async ({ site, page }) => {
  await site.open();
  const blocks = `${fence}console\n$ etcdctl put a 1\nOK\n${fence}\n\n${fence}zsh\netcdctl put b 2\n${fence}\n`;
  await site.choose("notes.md", `# Notes\n\n${blocks}`);
  await expect(page.locator(".reader-notes")).toContainText("Line 8");
  await site.expectAccessible();
});
