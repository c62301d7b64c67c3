import { expect, test } from "./fixtures";
import { faultsOnScreen } from "./legibility";

const script = (commands: string) => `# A cluster\n\n\`\`\`console\n$ ${commands}\n\`\`\`\n`;
const five = script("sim cluster etcd --members 5 --check-quorum=false; sim elect m1");

test("a split cluster stands in groups on either side of its cut, which can be mended", async ({ site, page }) => {
  await page.setViewportSize({ width: 1366, height: 650 });
  await site.open();
  await site.choose("five.md", five);
  await expect(site.button(/^m5: /)).toBeVisible();
  await site.idle();
  await site.enter("sim partition m1,m4 m2,m3,m5");
  await expect(page.locator(".picture")).toHaveAttribute("aria-busy", "true");
  await expect(page.locator(".picture")).toHaveAttribute("aria-busy", "false");
  await expect(page.locator(".split-side")).toHaveText(["2 of 5: no majority", "3 of 5: a majority"]);
  const cut = site.button("Cut between m1, m4 and m2, m3, m5");
  const line = (await cut.boundingBox()).x;
  const isLeft = async (name) => (await site.button(new RegExp(`^${name}: `)).boundingBox()).x < line;
  expect(await Promise.all(["m1", "m2", "m3", "m4", "m5"].map(isLeft))).toEqual([true, false, false, true, false]);

  await site.run("sim crash m5");
  await expect(page.locator(".split-side")).toHaveText([/no majority$/, /no majority$/, "not running"]);
  await expect(page.locator(".cut-line")).toHaveCount(1);
  await site.expectAccessible();
  await page.locator(".cut-line").press("Enter");
  await page.getByRole("menuitem", { name: /^Mend/ }).click();
  await expect(page.locator(".split-side")).toHaveCount(0);
});

test("a partial cut leaves one group, and marks the member that cannot reach a majority", async ({ site, page }) => {
  await site.open();
  await site.choose("five.md", five);
  await expect(site.button(/^m5: /)).toBeVisible();
  await site.idle();
  await site.run("sim link m5 m2 --one-way; sim link m5 m3 --one-way; sim link m5 m4 --one-way");
  await expect(site.button("m5: follower · no majority")).toBeVisible();
  await expect(page.locator(".one-way")).toHaveCount(3);
  await expect(page.locator(".cut-line")).toHaveCount(0);
});

test("a member's menu leaves its inspector in sight", async ({ site, page }) => {
  await page.setViewportSize({ width: 1366, height: 650 });
  await site.open();
  for (const name of ["m1", "m2", "m3"]) {
    await site.button(new RegExp(`^${name}: `)).click();
    const menu = await page.getByRole("menu", { name: `Member ${name}` }).boundingBox();
    expect(menu.x + menu.width).toBeLessThanOrEqual((await site.inspector.boundingBox()).x);
    await page.keyboard.press("Escape");
  }
});

test("the log shows values, folds its start, and is one stop for Tab", async ({ site, page }) => {
  await site.open();
  await site.run("etcdctl put owner ann; sleep 0.1");
  const cells = page.locator(".grid tbody button");
  await expect(page.getByRole("row", { name: /^m1/ }).getByRole("button")).toHaveText(["start-up", /owner = ann$/]);
  await site.run("for i in {1..12}; do etcdctl put n $i; done >/dev/null; sleep 0.1");
  await expect(cells.and(page.locator('[tabindex="0"]'))).toHaveCount(1);

  const focused = cells.and(page.locator(":focus"));
  await page.getByRole("button", { name: "Earlier entries" }).press("Tab");
  await expect(focused).toHaveAccessibleName(/^m1, entry 21, .*n = 12/);
  await page.keyboard.press("ArrowDown");
  for (let index = 20; index >= 9; index--) {
    await page.keyboard.press("ArrowLeft");
    await expect(focused).toHaveAccessibleName(new RegExp(`^m2, entry ${index},`));
  }
  await page.keyboard.press("ArrowLeft");
  await expect(focused).toHaveAccessibleName("m2, entries 1 to 8: start-up");
  await page.keyboard.press("Enter");
  await expect(focused).toHaveAccessibleName(/^m2, entry 8,/);
  await page.keyboard.press("Tab");
  await expect(focused).toHaveCount(0);
});

test.describe("in a story", () => {
  test.use({ layout: "story", contextOptions: { reducedMotion: "reduce" } });

  test("long names stay whole, and the prose lights up members, entries and writes", async ({ site, page, url }) => {
    const names = [1, 2, 3].map((number) => `consul-server-${number}`);
    const story = `${script(`sim cluster consul --members ${names}; sim elect ${names[2]}`)}
## Write

<!-- subject: ${names[2]}, request -->
<!-- show: logs events -->
<!-- caption: It is on all three. -->

${names[0]} stores \`owner = ann\`.

\`\`\`console
$ consul kv put owner ann >/dev/null; sleep 0.2
\`\`\`
`;
    await page.goto(url);
    await site.idle();
    await site.choose("names.md", story);
    await site.button(/^Next/).click();
    await expect(page.locator(".caption")).toHaveText("It is on all three.");
    await expect(page.getByRole("region", { name: "Events" })).toContainText("put owner ann");
    for (const size of [
      { width: 1366, height: 650 },
      { width: 390, height: 750 },
    ]) {
      await page.setViewportSize(size);
      await expect(page.locator(".member .name")).toHaveText(names);
      await expect(page.getByRole("rowheader")).toHaveText([names[0], names[1], `${names[2]} ★`]);
      await expect.poll(() => page.evaluate(faultsOnScreen, [names[2], "request"])).toEqual([]);
    }

    await page.locator(".mention", { hasText: names[0] }).hover();
    await expect(page.locator(".member.lit .name")).toHaveText(names[0]);
    await page.locator(".mention", { hasText: "owner = ann" }).hover();
    await expect(page.locator(".cell.lit")).toHaveCount(3);
    await expect(page.locator(".client.lit")).toHaveCount(1);
    await expect(page.locator(".member.lit")).toHaveCount(0);
  });
});
