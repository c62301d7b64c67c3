import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "./fixtures";

test("Tab completes, never traps the focus, and what was typed outlives a reload", async ({ site, page }) => {
  const { input } = site;
  const choices = page.getByRole("list", { name: "Completions" }).getByRole("button");
  const tab = async (expected: string) => {
    await input.press("Tab");
    await expect(input).toHaveValue(expected);
  };
  await site.open();
  await site.run("etcdctl put '<b> c' found");

  await input.fill("etcdctl g");
  await tab("etcdctl get ");
  await tab("etcdctl get \\<b\\>\\ c ");
  await input.press("Home");
  for (const _ of "etcdctl ") await input.press("ArrowRight");
  await input.pressSequentially("--endpoints=");
  await input.press("Space");
  await input.press("ArrowLeft");
  await tab("etcdctl --endpoints=m get \\<b\\>\\ c ");
  await expect(choices).toHaveText(["--endpoints=m1", "--endpoints=m2", "--endpoints=m3"]);
  await expect(page.locator(".completions [aria-live]")).toContainText("--endpoints=m1, --endpoints=m2");
  expect((await new AxeBuilder({ page }).include(".screen").analyze()).violations).toEqual([]);
  await tab("etcdctl --endpoints=m1 get \\<b\\>\\ c ");
  await choices.last().click();
  const command = "etcdctl --endpoints=m3 get \\<b\\>\\ c ";
  await expect(input).toHaveValue(command);
  await expect(input).toBeFocused();
  expect(await site.run(command)).toBe("<b> c\nfound\n");

  for (const [text, ...keys] of [
    ["", "Tab"],
    ["nonsense", "Tab"],
    ["sim ", "Shift+Tab"],
    ["sim c", "Escape", "Tab"],
  ]) {
    await input.fill(text);
    for (const key of keys) await input.press(key);
    await expect(input).not.toBeFocused();
    await expect(page.locator(":focus")).toHaveCount(1);
    await expect(input).toHaveValue(text);
  }

  await page.reload();
  await expect(input).toHaveValue("sim c");
  await input.press("ArrowUp");
  await expect(input).toHaveValue(command);
});

test.describe("on a touch screen", () => {
  test.use({ hasTouch: true });

  test("a button stands for Tab", async ({ site }) => {
    await site.open();
    await site.input.fill("sim c");
    await site.button("Tab: complete the word").tap();
    await site.button("crash").tap();
    await expect(site.input).toHaveValue("sim crash ");
    await expect(site.input).toBeFocused();
  });
});
