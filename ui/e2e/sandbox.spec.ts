import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "./fixtures";

const story = (command: string) => `# Sites\n\n\`\`\`console\n$ ${command}\n\`\`\`\n`;

test("a stretched cluster shows which site is cut off, and a screen reader hears the news", async ({ site, page }) => {
  await page.emulateMedia({ reducedMotion: "reduce" });
  await site.open();
  await site.choose("sites.md", story("sim cluster etcd --members a@east,b@east,c@west,d@west,e@north; sim elect a"));
  await expect(site.button(/^a: leader/)).toBeVisible();
  await site.idle();

  await site.button("Link between east and west: healthy").press("Enter");
  await page.getByRole("menuitem", { name: /^Cut/ }).click();
  await expect(site.button("Link between east and west: cut")).toBeVisible();
  await site.run("sim isolate west");
  await expect(page.locator(".site", { hasText: "west" })).toContainText("cut off");
  await expect(page.locator(".site", { hasText: "east" })).toContainText("2 of 2 up");
  await expect(page.locator(".cluster")).toContainText("split 3 | 2");

  await site.run("sim crash e");
  await expect(page.locator(".site", { hasText: "north" })).toContainText("lost");
  await expect(page.locator(".cluster")).toContainText("no quorum");
  await expect(page.locator(".caption-spoken")).toContainText("e is killed");

  const rings = await page
    .locator(".countdowns circle")
    .evaluateAll((all) => all.map((ring) => ring.getAttribute("stroke-dasharray")));
  expect(rings.length).toBeGreaterThan(0);
  for (const ring of rings) expect(ring).toMatch(/^\d\.(000|250|500|750) 1$/);
  const { violations } = await new AxeBuilder({ page }).include(".topology").analyze();
  expect(violations.map(({ id }) => id)).toEqual([]);
});

test("the form builds five datacenters of 27 members, and refuses one more", async ({ site, page }) => {
  await site.open();
  await site.button(/^Build another cluster/).click();
  await expect(site.button("Add a datacenter")).toBeVisible();
  while (await site.button("Add a datacenter").isVisible()) await site.button("Add a datacenter").click();
  for (const [place, members] of [6, 6, 5, 5, 6].entries()) {
    await page.getByLabel(`Members in datacenter ${place + 1}`).fill(String(members));
  }
  await expect(site.button("Start")).toBeDisabled();
  await page.getByLabel("Members in datacenter 5").fill("5");
  await site.button("Start").click();
  await expect(page.locator(".topology .member")).toHaveCount(27);
  expect(await site.run("etcdctl put a 1")).toBe("OK\n");
});

test("the log grid of a large cluster fills in its rows as they are scrolled to", async ({ site, page }) => {
  await site.open();
  await site.choose("large.md", "# Large\n\n```console\n$ sim cluster etcd --members 27\n```\n");
  const cellsOf = (member) => page.getByRole("button", { name: new RegExp(`^${member}, entry`) });
  await expect(page.getByRole("rowheader", { name: /^m27/ })).toBeAttached();
  await expect(cellsOf("m1").first()).toBeVisible();
  await expect(cellsOf("m27")).toHaveCount(0);
  await page.getByRole("rowheader", { name: /^m27/ }).scrollIntoViewIfNeeded();
  await expect(cellsOf("m27").first()).toBeInViewport();
});

test("a link that carries only one way can leave two running voters with no quorum", async ({ site, page }) => {
  await site.open();
  await site.run("sim crash m3; sim link m1 m2 --one-way");
  await expect(page.locator("text.quorum")).toContainText("✕ no quorum · 1 of 3");
});
