import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "./fixtures";

test("a write that timed out is followed through every view", async ({ site, page }) => {
  const show = async (name: string) => {
    await page.getByRole("tab", { name }).click();
    const { violations } = await new AxeBuilder({ page })
      .include(".view")
      .include(".inspector")
      .include(".logs")
      .analyze();
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
    return page.getByRole("region", { name });
  };
  await site.open();
  await site.run(
    "sim elect m1; sim pause m2 m3; etcdctl put '<b>k' 1 --command-timeout=0.2s; sim resume m2 m3; etcdctl del '<b>k'",
  );
  await expect(site.inspector.getByRole("row", { name: "<b>k deleted", exact: true })).toBeVisible();

  const bar = (await show("Client history")).getByRole("button", { name: /put <b>k 1/ });
  await expect(bar).toContainText("? unknown: committed later");
  await bar.click();
  const journey = site.inspector.getByRole("table", { name: "Journey of this write" });
  await expect(journey).toContainText(/Client left in doubt: no answer.*Committed by m1 \(after the cursor\)/);
  await expect(site.button(/^m1, entry \d+, term \d: <b>k = 1, stored$/)).toHaveAttribute("aria-pressed", "true");
  await expect(page.getByRole("img", { name: /^m1 knows that it matches up to/ })).toHaveCount(2);
  await journey.getByRole("button", { name: /^Applied on m3/ }).click();
  await expect(site.button(/^m3, entry \d+, term \d: <b>k = 1, applied$/)).toBeVisible();
  await expect(site.inspector.locator("tr.written")).toContainText("<b>k");

  const events = await show("Events");
  await events.getByLabel("Only the selected write").check();
  await expect(events).not.toContainText("del <b>k");
  await events.getByRole("button", { name: /etcdctl sends “put <b>k 1” to m1/ }).click();
  await expect(journey).toContainText(/Proposed by m1 as entry \d+ \(after the cursor\)/);

  const messages = await show("Messages");
  await messages.getByRole("button", { name: /etcdctl sends “put <b>k 1”.*Part of the selection/ }).focus();
  await page.keyboard.press("ArrowRight");
  await page.keyboard.press("Enter");
  await expect(messages.getByRole("button", { pressed: true })).toHaveAccessibleName(/m1 sends entry \d+ to m[23]/);
  await expect(journey).not.toContainText(/Proposed by m1 as entry \d+ \(after/);
});
