import { readFileSync } from "node:fs";
import { expect, inRepository, namesIn, raftarium, test } from "./fixtures";

const isDrill = (name) => name.startsWith("drill-");

test.describe("in the story layout", () => {
  test.use({ layout: "story" });
  for (const name of namesIn("lessons").filter((name) => !isDrill(name))) {
    test(`the lesson ${name} asks its questions, and plays as it does natively`, async ({ site, page }) => {
      await site.open(name);
      const source = readFileSync(inRepository(`scenarios/lessons/${name}.md`), "utf8");
      const steps = source.split(/^## /m).slice(1);
      for (const [index, step] of steps.entries()) {
        await site.button("Next →").click();
        await expect(page.getByText(`Step ${index + 1} of ${steps.length}`)).toBeVisible();
        const right = step.match(/^- \[.\]/gm)?.indexOf("- [x]");
        if (right !== undefined) {
          await page.locator(".question button").nth(right).click();
          await expect(page.locator(".step-prose")).toContainText("Right.");
        }
      }
      await expect(site.button(/^(Next lesson|First drill) →$/)).toBeVisible();
      await site.button("Open the console").click();
      await page.getByLabel("Speed").selectOption("10× faster");
      await expect(page.locator(".digest code")).toHaveText(raftarium("run", "--digest", name));
      await expect(page.locator(".bead.odd")).toHaveCount(0);
      const endsWithoutQuorum = ["quorum", "datacenters"].includes(name);
      await expect(page.locator(".header .verdict")).toContainText(endsWithoutQuorum ? "No quorum" : "All checks hold");
    });
  }
});

for (const name of namesIn("lessons").filter(isDrill)) {
  test(`the drill ${name} is solved by typing its repair`, async ({ site, page }) => {
    await site.open(name);
    for (let hint = 1; hint <= 3; hint++) await site.button(`Hint ${hint} of 3`).click();
    await expect(page.locator(".hint")).toHaveCount(3);
    await site.button("Show the solution").click();
    await expect(page.getByRole("img", { name: "not met" }).first()).toBeVisible();
    await expect(page.getByText("Solved.")).toBeHidden();

    await page.getByLabel("Speed").selectOption("10× faster");
    await site.enter(await page.locator(".hint pre").last().textContent());
    await expect(page.getByText("Solved. Every goal holds.")).toBeInViewport();
    // The goals' own commands ran on a copy.
    await expect(site.log).not.toContainText("unset");
  });
}

test("a drill's hints outlast a reload, but not starting over", async ({ site, page }) => {
  await site.open("drill-no-space");
  await site.button("Hint 1 of 3").click();
  await page.reload();
  await expect(page.locator(".hint")).toHaveCount(1);
  await site.button("Start over").click();
  await expect(page.locator(".hint")).toHaveCount(0);
});

test("a question holds back its step and its answer, and the keyboard alone gets through", async ({ site, page }) => {
  await site.open("election");
  for (let step = 0; step < 4; step++) await page.keyboard.press("n");
  await expect(site.button(/^m2: candidate/)).toBeVisible();
  await expect(page.locator(".step-body")).not.toContainText("majority");
  await expect(page.locator(".step")).toHaveCount(4);
  await page.keyboard.press("1");
  await expect(page.locator(".step-body")).toContainText(/Not so\..*majority/);
  await expect(site.button(/^m2: leader/)).toBeVisible();
  await expect(page.getByRole("tab", { name: "Messages" })).toHaveAttribute("aria-selected", "true");

  await page.keyboard.press("t");
  await expect(site.input).toBeFocused();
  await site.run("sim crash m2");
  await expect(site.button("m2: crashed")).toBeVisible();
  await site.button("Resume the story").press("Enter");
  await expect(site.button(/^m2: leader/)).toBeVisible();
  await expect(site.button("Next →")).toBeFocused();
});

test("a file whose output is not as it says is told so, at its step", async ({ site, page }) => {
  await site.open();
  await site.choose("wrong.t", "$ echo fine\nfine\n$ etcdctl put a 1\nKO\n");
  await site.button("Run all").click();
  await expect(page.locator(".mismatch")).toContainText(/line 3 .*- KO\s+\+ OK/s);
});
