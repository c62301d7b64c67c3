import { expect, namesIn, raftarium, test } from "./fixtures";

test("Find a bug finds the founding one, shrinks it, and opens it at the violation", async ({ site, page }) => {
  await site.open();
  await site.button(/^Find a bug/).click();
  await expect(page.getByLabel("Switch on")).toHaveValue("etcd-18667");
  await site.button("Search").click();
  await expect(site.button("Open it")).toBeVisible({ timeout: 100_000 });
  await expect(page.getByRole("dialog")).toContainText(
    /Members disagree.*Seed \d+: \d commands.*sim bug on etcd-18667/s,
  );
  await site.expectAccessible();
  const finding = await page.locator(".hunt .callout p").innerText();
  await site.button("Open it").click();
  const story = page.getByRole("region", { name: "Story" });
  await expect(story.getByText(`What broke: ${finding}`).last()).toBeInViewport();
  await expect(story).toContainText("The bug that is on, etcd-18667");
  await expect(site.inspector).toContainText("Same entry, different results");
});

test("every incident shows the check that it breaks, and every twin none", async ({ site, page }) => {
  await site.open();
  for (const name of namesIn("incidents")) {
    await site.turnTo(name);
    await expect(page.locator(".digest")).toHaveCount(0);
    await site.button("Run all").click();
    await expect(page.locator(".digest code")).toHaveText(raftarium("run", "--digest", name));
    await expect(page.locator(".header .verdict")).toHaveText(
      name.endsWith(".fixed") ? /All checks hold/ : /^(✕ |!?Repaired: )(?!Broken)/,
    );
  }
});

test("a stalled disk, a trap and two holders of one lock are drawn and told", async ({ site, page }) => {
  await site.open();
  await site.run("sim elect m1; sim trap m2 before-apply; etcdctl put a 1");
  await site.button(/^m3:/).click();
  await page.getByRole("menuitem", { name: /^Stall its disk/ }).click();
  await expect(site.button("m3: follower · disk stalled")).toBeVisible();
  await site.button("m2: follower · held").click();
  await page.getByRole("menuitem", { name: /^Let it go on/ }).click();
  await expect(site.button(/a = 1, applied$/)).toHaveCount(3);

  await site.turnTo("etcd-11456");
  await site.button("Run all").click();
  await site.button("First violation").click();
  await expect(page.getByRole("table", { name: "Locks" })).toContainText("holds itgone");
});
