import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, inRepository, test } from "./fixtures";

test.use({ layout: "story", permissions: ["clipboard-read", "clipboard-write"] });

const report = readFileSync(inRepository("engine/scenario/testdata/report.md"), "utf8");
const counts = "4 blocks ran (1 in part), 5 skipped, 1 differs";

const session = [
  "$ etcdctl lease grant 600",
  "lease 694d8c2f0b7a1e05 granted with TTL(600s)",
  "$ etcdctl put door open --lease=694d8c2f0b7a1e05",
  "OK",
  "$ etcdctl lease revoke 694d8c2f0b7a1e05",
  "lease 694d8c2f0b7a1e05 revoked",
].join("\n");

async function paste(page: Page, text: string) {
  await page.evaluate((copied) => navigator.clipboard.writeText(copied), text);
  await page.keyboard.press("ControlOrMeta+v");
}

const blocksOf = (page: Page) => page.getByRole("region", { name: "The report’s blocks" }).getByRole("listitem");

test("a report pasted into the terminal says what came of it, and the earlier run is kept", async ({ site, page }) => {
  await site.open();
  await site.run("etcdctl put mine 1");
  await paste(page, report);
  await expect(page.getByText(counts)).toBeVisible();
  await expect(page.getByText("etcd 3.5.21 is assumed")).toBeVisible();
  await expect(blocksOf(page).filter({ hasText: "skipped: it is Go code" })).toHaveCount(1);
  const differing = blocksOf(page).filter({ hasText: "our output differs" });
  await expect(differing.getByRole("row", { name: /no line/ })).toHaveText([/DELETE/, /door/]);
  await site.expectAccessible();

  await site.button("Bring it back").click();
  await expect(site.log).toContainText("etcdctl put mine 1");
});

test("a block leads to its step, and a reload gives the same outcome", async ({ site, page }) => {
  await site.open();
  await site.choose("notes.md", report);
  await expect(page.getByText(counts)).toBeVisible();
  await site.button("Go to How can we reproduce it?").click();
  await expect(page.getByRole("heading", { level: 2 })).toContainText("How can we reproduce it");
  await expect(site.log).toContainText("lease 694d8c2f0b7a1e05 in the text is");
  await site.button("Summary").click();
  await expect(blocksOf(page)).toHaveCount(9);
  await expect(site.log).toContainText("DELETE");
  await page.reload();
  await expect(page.getByText(counts)).toBeVisible();
  await expect(page.getByText("has been corrected")).toHaveCount(0);
});

test("a report with no fences opens when it is pasted on the page", async ({ site, page }) => {
  await site.open("election");
  await paste(page, "What happened?\nI wrote a key.\n$ etcdctl put a 1\nFINE\nThat is odd.\n");
  await expect(page.getByText("1 block ran, 0 skipped, 1 differs")).toBeVisible();
  await expect(page.getByRole("row", { name: "≠ FINE OK" })).toBeVisible();
});

test("a report in which nothing can run says so", async ({ site, page }) => {
  await site.open();
  await paste(page, "### What happened?\n\n```\n$ kubectl get pods\n```\n");
  await expect(page.getByText("Nothing in this report can run here.")).toBeVisible();
  await expect(blocksOf(page)).toHaveText([/it needs kubectl/]);
});

test("a pasted session and an opened transcript use our IDs for those that they printed", async ({ site, page }) => {
  await site.open();
  await paste(page, session);
  await site.input.press("Enter");
  await expect(site.log).toContainText(/lease 694d8c2f0b7a1e05 in the text is (\w+) here.*OK.*lease \w+ revoked/s);

  await site.choose("lease.t", session);
  await site.button("Run all").click();
  await expect(page.getByText("Digest of this run")).toBeVisible();
  await expect(site.log).toContainText(/in the text is.*revoked/s);
  await expect(page.getByText("This file fails")).toHaveCount(0);
});
