import { expect, test } from "./fixtures";
import { faultsOnScreen } from "./legibility";

for (const viewport of [
  { width: 1366, height: 650 },
  { width: 390, height: 750 },
]) {
  test(`side by side never cuts the prose, and starts at its top, at ${viewport.width}`, async ({
    site,
    page,
    url,
  }) => {
    await page.setViewportSize(viewport);
    await page.goto(`${url}#compare=consul-8351`);
    await site.button("≠ First difference").click();
    const prose = page.locator(".compared-prose");
    await expect(prose.locator("h3")).toHaveText(["One listing comes back empty", "Its replicator has the token"]);
    await expect(page.locator(".step.current")).toContainText("First difference. This is the cause.");
    await expect(prose.first().locator("p").last()).toBeInViewport({ ratio: 1 });

    await page.locator(".compared-lines").last().scrollIntoViewIfNeeded();
    await expect(prose.first().locator("h3")).not.toBeInViewport();
    await site.button("Next →").click();
    await expect(page.getByRole("heading", { name: "Roll the new stack back" })).toBeInViewport({ ratio: 1 });
    await site.expectAccessible();
  });

  test(`side by side has no cut, overlapping or tiny text, at ${viewport.width}`, async ({ page, url }) => {
    // In a window this high nothing needs to scroll, so any text that is out of sight has been cut.
    await page.setViewportSize({ width: viewport.width, height: 2600 });
    await page.goto(`${url}#compare=consul-leave`);
    const steps = page.locator(".step > button");
    await expect(steps).toHaveCount(8);
    // Going backwards shows each step at its end, with no animation.
    for (const step of (await steps.all()).reverse()) {
      await step.dispatchEvent("click");
      await expect(step).toHaveAttribute("aria-current", "step");
      await expect.poll(() => page.evaluate(faultsOnScreen, [])).toEqual([]);
    }
  });
}

test("a side with no quorum is not given the all-clear, and says what that means", async ({ site, page, url }) => {
  await page.goto(`${url}#compare=consul-leave`);
  await site.button(/s2 leaves/).click();
  const fixed = page.getByRole("region", { name: "Fixed", exact: true });
  await expect(fixed).toContainText("stays as it was after “Kill all three at once”");
  await expect(page.locator(".compared .verdict")).toHaveText(["✓ All checks hold", "! No quorum, so no writes"]);
  await fixed.locator(".verdict").click();
  await expect(fixed.getByText("It needs 2 of its 3 voters, and none is running.")).toBeInViewport({ ratio: 1 });
  await site.expectAccessible();
});
