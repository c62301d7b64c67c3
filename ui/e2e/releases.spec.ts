import AxeBuilder from "@axe-core/playwright";
import type { Page } from "@playwright/test";
import { expect, raftarium, test } from "./fixtures";

test.use({ layout: "story" });

async function expectAccessible(page: Page) {
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    // axe takes a link to #name that is scrolled out of sight for a skip link. Here it opens a story.
    const axe = new AxeBuilder({ page }).include("dialog").disableRules("skip-link");
    expect((await axe.analyze()).violations).toEqual([]);
  }
  expect(await page.locator(".dialog-body").evaluate((all) => all.scrollWidth - all.clientWidth)).toBe(0);
}

test("the gallery orders the incidents, and answers for a version with no engine", async ({ site, page }) => {
  await site.holdEngine();
  await site.open();
  await site.button("Gallery").click();
  await page.setViewportSize({ width: 390, height: 844 });
  const gallery = page.getByRole("dialog", { name: "Gallery" });
  const group = (name: string) => gallery.getByRole("list", { name });
  await site.button("Incidents").click();
  await expect(group("Members disagree")).toBeInViewport();
  await site.button(/^My watch missed an event \(\d+\)$/).click();
  await expect(group("My watch missed an event")).toBeInViewport();
  await expect(group("My watch missed an event")).toContainText("The delete that compaction swallowed");
  await site.button("By release").click();
  await expect(group("Up to etcd 3.4")).toContainText("One lock, two holders");
  await expect(group("Tied to no release")).toContainText("Better to die than to leave");
  await expectAccessible(page);

  const field = gallery.getByLabel("Bugs in your version");
  const answer = gallery.getByRole("region", { name: "Known bugs" });
  await field.fill("registry.k8s.io/etcd:3.5.9-0");
  await expect(answer.getByRole("heading")).toHaveText(/^etcd 3\.5\.9: \d+ bugs that Raftarium knows$/);
  await expect(answer).toContainText("this release may have others");
  const listed = raftarium("list", "--version", "3.5.9").match(/^\S+@\S+/gm);
  const targets = await answer.getByRole("link").evaluateAll((all) => all.map((link) => link.getAttribute("href")));
  expect(targets.sort()).toEqual(listed.map((name) => `#${name}`).sort());
  await expectAccessible(page);

  await field.fill("etcd Version: 3.3.27");
  await expect(answer.getByRole("status")).toContainText("etcd 3.3.27 is not modelledRaftarium models etcd 3.4 to 3.7");
  await expect(answer.getByRole("link")).toHaveCount(0);
  await gallery.getByRole("searchbox").fill("1.2.2");
  await site.button("List the known bugs of Consul 1.2.2").click();
  await expect(answer.getByRole("link")).toHaveText(["An empty answer empties a datacenter, on 1.2.2"]);
  await site.button("See every incident").click();
  await expect(gallery.getByRole("heading", { name: "Incidents" })).toBeFocused();
});

test("one click runs an incident on a version, at an address that reloads and is kept", async ({ site, page }) => {
  await site.open();
  await site.button("Gallery").click();
  await page.getByLabel("Bugs in your version").fill("v3.5.9");
  await page.getByRole("link", { name: "The delete that compaction swallowed" }).click();
  const title = "On etcd 3.5.9: The delete that compaction swallowed";
  const story = page.getByRole("region", { name: "Story" });
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(title);
  await expect(page).toHaveURL(/#etcd-18089@3\.5\.9$/);
  await story.getByText("Show the commands that set this up").click();
  await expect(story).toContainText("sim cluster etcd --version 3.5.9");
  await expect(story).not.toContainText("sim bug on");

  await page.getByRole("navigation", { name: "Steps" }).getByRole("button").last().click();
  await expect(story).toContainText("broken: watch: cache's watch");
  await page.reload();
  await expect(story).toContainText("broken: watch: cache's watch");
  await expect(page).toHaveURL(/#etcd-18089@3\.5\.9$/);
  await site.button("Start over").click();
  await expect(story).toContainText("Introduction");
  await expect(page).toHaveURL(/#etcd-18089@3\.5\.9$/);

  await site.enter("etcdctl endpoint status");
  await expect(site.log).toContainText(", 3.5.9, ");
  await expect(page).toHaveURL(/#my=/);
  await page.reload();
  await site.button("Gallery ›").click();
  await expect(page.getByLabel("Bugs in your version")).toHaveValue("3.5.9");
  await page.getByLabel("Bugs in your version").clear();
  await expect(page.getByRole("region", { name: "My runs" }).getByRole("link")).toHaveText([title]);
});

test("an address with a release that lacks the bug says so", async ({ site, page }) => {
  await site.open("etcd-18089@3.5.16");
  await expect(page.getByText("etcd 3.5.16 does not have the bug etcd-18089")).toBeVisible();
});
