// Whatever waits for the engine says so.
import { expect, test } from "./fixtures";

test("a built cluster says that it is starting, until it is on show", async ({ site, page }) => {
  const release = await site.holdEngine();
  await site.open();
  await site.menu("Build a cluster…");
  await site.button("Start").click();
  const card = page.getByRole("region", { name: "Replay" });
  await expect(card).toHaveText("Starting the cluster…Loading the engine…");
  await expect(card.getByRole("progressbar")).toBeInViewport();
  release();
  await expect(page.getByLabel("Version")).toHaveValue("own");
  await expect(card).toBeHidden();
});

test("a file says that it is opening, until something else is chosen", async ({ site, page }) => {
  await site.holdEngine();
  await site.open();
  await site.choose("mine.sh", "echo one\n");
  await expect(page.getByText("Opening mine.sh…")).toBeVisible();
  await site.turnTo("election");
  await expect(page.getByText("Opening mine.sh…")).toBeHidden();
});

test("a dialog that fills a phone shows the engine's download itself", async ({ site, page, url }) => {
  await site.holdEngine();
  await page.setViewportSize({ width: 390, height: 750 });
  await page.goto(url);
  for (const name of ["Share", "Find a bug…"]) {
    await site.menu(name);
    await expect(page.getByRole("dialog").getByRole("progressbar")).toBeInViewport();
    await site.button("Close").click();
  }
});
