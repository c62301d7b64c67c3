// What is drawn after playing must equal what is drawn afresh at the same cursor.
import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, inRepository, test } from "./fixtures";

const views = [".inspector", ".topology .picture", ".logs", ".verdict"];

async function drawn(page: Page) {
  // A part that is fetched on demand may still be on its way.
  await page.waitForLoadState("networkidle");
  return Promise.all(views.map((view) => page.locator(view).ariaSnapshot()));
}

async function expectSameWhenFresh(page: Page) {
  const pause = page.getByRole("button", { name: "Pause", exact: true });
  if (await pause.isVisible()) await pause.click();
  await expect(page.getByRole("button", { name: "Play", exact: true })).toBeVisible();
  const time = await page.getByRole("timer").textContent();
  const played = await drawn(page);
  await page.reload();
  await expect(page.getByRole("timer")).toHaveText(time);
  await expect.poll(() => drawn(page)).toEqual(played);
}

test("a selected member's panel follows it through a crash and an election", async ({ site, page }) => {
  await site.open();
  await site.run("sim elect m1");
  for (const [fault, heading] of [
    ["Crash", "m2 has crashed"],
    ["Start", "m2 is a follower"],
    ["Make it the leader", "m2 is the leader"],
  ]) {
    await site.button(/^m2: /).click();
    await page.getByRole("menuitem", { name: new RegExp(`^${fault}`) }).click();
    await expect(site.inspector.getByRole("heading", { name: heading })).toBeVisible();
  }
  await expectSameWhenFresh(page);
});

test("a selected request's panel follows it to its end, and back", async ({ site, page }) => {
  await site.open();
  await site.run("sim elect m1; sleep 0.1; sim isolate m3");
  await site.button("Pause").click();
  await site.enter("etcdctl --endpoints=m3 --command-timeout=3s put a 1");
  await expect(async () => {
    await site.button("Step forward").click();
    await expect(page.locator(".client")).toHaveAccessibleName(/waiting for m3/, { timeout: 1000 });
  }).toPass();
  await site.goBackTo("sends “put a 1”");
  await expect(site.inspector).toContainText("It has not become a log entry so far.");
  await page.getByLabel("Speed").selectOption("10× faster");
  await site.button("Play").click();
  await expect(site.inspector).toContainText("It has not become a log entry.");
  await expect(site.inspector).toContainText("Client left in doubt");
  await expectSameWhenFresh(page);
  await site.goBackTo("sends “put a 1”");
  await expect(site.inspector).toContainText("It has not become a log entry so far.");
});

for (const name of ["consul-9609", "etcd-13766", "etcd-15247"]) {
  test(`each step of ${name} ends as it is drawn afresh`, async ({ site, page }) => {
    const source = readFileSync(inRepository(`scenarios/incidents/${name}.md`), "utf8");
    const [introduction, ...steps] = source.split(/^## /m).map((step) => step.match(/^\$ /gm)?.length ?? 0);
    let commands = introduction;
    await site.open(name);
    for (const more of steps) {
      commands += more;
      await page.getByLabel("Speed").selectOption("10× faster");
      await site.button("Next →").click();
      await expect(site.log.locator(".command:not(:has(.note))")).toHaveCount(commands);
      await site.idle();
      await expectSameWhenFresh(page);
    }
  });
}
