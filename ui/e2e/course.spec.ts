import { drive, expect, test } from "./fixtures";

const doorsOf = (page) => page.getByRole("navigation", { name: "Where to start" }).getByRole("link");

for (const viewport of [
  { width: 1366, height: 650 },
  { width: 390, height: 750 },
]) {
  test(`a first visit at ${viewport.width} px offers three doors, each to its own story`, async ({ page, url }) => {
    await page.setViewportSize(viewport);
    for (const [title, name] of [
      ["Learn Raft", "why-raft"],
      ["Reproduce a bug", "etcd-18667"],
      ["Practise a repair", "drill-dead-member"],
    ]) {
      await page.goto(url);
      const door = doorsOf(page).filter({ hasText: title });
      await expect(door).toBeInViewport({ ratio: 1 });
      await door.click();
      await expect(page).toHaveURL(`${url}#${name}`);
      await expect(doorsOf(page)).toHaveCount(0);
    }
  });
}

test("the doors leave the keyboard to the terminal", async ({ site, page }) => {
  await site.open();
  await expect(doorsOf(page)).toHaveCount(3);
  await page.keyboard.type("echo hello\n");
  await expect(site.log).toContainText(/echo hello\s*hello/);
  await site.expectAccessible();
});

test("a finished lesson is remembered, in other tabs too, until it is forgotten", async ({ site, page, url }) => {
  await site.open();
  const learn = doorsOf(page).first();
  const other = await page.context().newPage();
  await other.goto(`${url}#why-raft`);
  const next = drive(other, url).button(/^Next/);
  await next.click();
  await expect(learn).toHaveAttribute("href", "#why-raft");
  await expect(async () => {
    await other.keyboard.press("n");
    await expect(other.getByText("This is no film.")).toBeVisible({ timeout: 200 });
  }).toPass({ intervals: [0] });
  await expect(learn).toContainText("Go on with lesson 2 of 15");
  await other.close();

  await page.reload();
  await expect(learn).toHaveAttribute("href", "#election");
  await site.button("Gallery").click();
  const course = page.getByRole("region", { name: "Raft from zero" });
  const cards = course.getByRole("listitem");
  await expect(course).toContainText("1 of 15 finished");
  await expect(cards.nth(0)).toContainText(/1\. One server is not enough.*Finished/);
  await expect(cards.nth(1)).toContainText(/2\. Electing a leader.*Go on here/);

  await site.button("Forget my progress").click();
  await expect(cards.nth(0)).toContainText("Start here");
  await page.reload();
  await expect(learn).toHaveAttribute("href", "#why-raft");
});
