import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "./fixtures";

test("markup in a key, a value or a story stays text", async ({ site, page }) => {
  const markup = "<img src=x onerror=alert(1)>";
  await site.open();
  await site.choose(
    "story.md",
    `# ${markup}\n\n<script>alert(1)</script>\n\n[link](javascript:alert(1)) ![picture](picture.png)\n\n` +
      `\`\`\`console\n$ etcdctl put '${markup}' '<b>bold</b>'\nOK\n\`\`\`\n\n## Done\n`,
  );
  await expect(page.getByRole("heading", { level: 1 })).toHaveText(markup);
  await expect(page.getByRole("table", { name: "Keys on each member" })).toContainText(`${markup}<b>bold</b>`);
  await expect(page.getByRole("region", { name: "Story" })).toContainText("<script>alert(1)</script>");
  await expect(page.locator("main").locator("img, script, b, a")).toHaveCount(0);
});

for (const colorScheme of ["light", "dark"] as const) {
  for (const [width, story] of [1440, 360].flatMap((width) => [
    [width, "etcd-18667"],
    [width, "consul-8351"],
  ])) {
    test(`${story}, ${colorScheme}, at ${width} px passes axe and fits`, async ({ site, page }) => {
      await page.emulateMedia({ colorScheme });
      await page.setViewportSize({ width, height: 900 });
      await site.open(story);
      await site.button("Run all").click();
      await expect(page.locator(".digest")).toBeVisible();
      const { violations } = await new AxeBuilder({ page }).analyze();
      expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual([]);
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(width);
    });
  }
}

test("the terminal stays on a small screen beside two clusters, one of nine", async ({ site, page }) => {
  await page.setViewportSize({ width: 1280, height: 720 });
  await site.open();
  await site.run("sim cluster etcd big --members 9");
  await expect(site.button(/^m\d+: (★ )?(leader|follower)/)).toHaveCount(12);
  await expect(site.input).toBeInViewport();
});
