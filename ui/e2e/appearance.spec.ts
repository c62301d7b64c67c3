import { expect, test } from "./fixtures";

test("markup in a key, a value or a story stays text", async ({ site, page }) => {
  const markup = "<img src=x onerror=alert(1)>";
  await site.open();
  await site.choose(
    "story.md",
    `# ${markup}\n\n<script>alert(1)</script>\n\n[link](javascript:alert(1)) ![picture](picture.png)\n\n` +
      `\`\`\`console\n$ etcdctl put '${markup}' '<b>bold</b>'\nOK\n\`\`\`\n\n## Done\n\n- [x] ${markup}\n- [ ] no\n`,
  );
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(markup);
  await expect(page.getByRole("table", { name: "Keys on each member" })).toContainText(`${markup}<b>bold</b>`);
  await expect(page.getByRole("region", { name: "Story" })).toContainText("<script>alert(1)</script>");
  for (const name of ["Events", "Messages", "Client history", "Terminal"]) {
    await page.getByRole("tab", { name }).click();
    await expect(page.locator("main").locator("img, script, b, a")).toHaveCount(0);
  }
  await site.button("Next →").click();
  await expect(page.locator(".question button").first()).toContainText(markup);
  expect(await site.run(`sim cluster etcd '${markup}' --members '<i>'`)).toContain("<i");
  await expect(page.locator("main").locator("img, script, b, a")).toHaveCount(0);
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`every view and dialog passes axe, ${colorScheme}`, async ({ site, page }) => {
    await page.emulateMedia({ colorScheme });
    await site.open();
    await site.expectAccessible();
    for (const story of ["consul-8351", "etcd-18667"]) {
      await site.turnTo(story);
      await site.button("Run all").click();
      await expect(page.locator(".digest")).toBeVisible();
      await site.expectAccessible();
    }
    for (const name of ["Events", "Messages", "Client history"]) {
      await page.getByRole("tab", { name }).click();
      await site.expectAccessible();
    }
    for (const open of [
      () => site.button("Gallery").click(),
      () => site.button("Share").click(),
      () => site.menu("Build a cluster…"),
      () => site.menu("Keyboard shortcuts"),
      () =>
        site
          .button("Edit")
          .click()
          .then(() => page.locator(".cm-editor").waitFor()),
    ]) {
      await open();
      await site.expectAccessible();
      await site.button("Close").click();
    }
    await site.turnTo("election");
    await site.button(/Count the votes$/).click();
    await site.expectAccessible();
    await page.locator(".question button").first().click();
    await site.expectAccessible();
    await site.turnTo("drill-no-space");
    await site.button(/^Hint 1/).click();
    await site.expectAccessible();
  });

  test(`a phone shows one view at a time, with no sideways scroll, ${colorScheme}`, async ({ site, page, url }) => {
    await page.emulateMedia({ colorScheme, reducedMotion: "reduce" });
    await page.setViewportSize({ width: 360, height: 740 });
    await page.goto(`${url}#${colorScheme === "light" ? "consul-8351" : "overwritten-entry"}`);
    await site.button("Run all").click();
    await expect(page.locator(".digest")).toBeAttached();
    const views = {
      Cluster: ".topology",
      Logs: ".logs",
      Terminal: ".dock",
      Inspector: ".inspector",
      Story: ".introduction",
    };
    for (const [name, selector] of Object.entries(views)) {
      await page.getByRole("tablist", { name: "Views" }).getByRole("tab", { name }).click();
      await expect(page.locator(selector)).toBeVisible();
      await expect(page.locator(Object.values(views).join()).filter({ visible: true })).toHaveCount(1);
      await expect(site.button("← Back")).toBeInViewport({ ratio: 1 });
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(360);
      await site.expectAccessible();
    }
  });
}

test("a chosen theme overrides the system's, and outlives a reload", async ({ site, page }) => {
  await site.open();
  await site.menu("Dark");
  await page.reload();
  await expect(page.locator("html")).toHaveCSS("background-color", "rgb(15, 18, 24)");
});

test("a presenter has large type, and turns the steps with a clicker wherever the focus is", async ({ site, page }) => {
  await site.open("election");
  const height = async () => (await page.getByRole("heading", { level: 1 }).boundingBox()).height;
  const before = await height();
  await site.button("Present").click();
  expect(await height()).toBeGreaterThan(before * 1.25);
  await site.input.focus();
  for (const key of ["PageDown", "PageDown", "PageDown", "PageUp"]) await page.keyboard.press(key);
  await expect(page.locator(".step").filter({ visible: true })).toContainText("The leader crashes");

  const member = site.button(/^m1:/);
  await member.click();
  const [seat, menu] = [await member.boundingBox(), await page.getByRole("menu").boundingBox()];
  expect(Math.abs(menu.y - seat.y)).toBeLessThan(60);
  await page.keyboard.press("Escape");
  await expect(site.button("Stop presenting")).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(site.button("Present")).toBeVisible();
});

test("the terminal stays on a small screen beside two clusters, one of nine", async ({ site, page }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await site.open();
  await site.run("sim cluster etcd big --members 9");
  await expect(site.button(/^m\d+: (★ )?(leader|follower)/)).toHaveCount(12);
  await expect(site.input).toBeInViewport();
});
