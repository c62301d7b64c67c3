import AxeBuilder from "@axe-core/playwright";
import { expect, raftarium, test } from "./fixtures";

test("the gallery links to every story, filters them, and opens one", async ({ site, page }) => {
  await site.open();
  await page.getByRole("region", { name: "Story" }).getByRole("button", { name: "Gallery…" }).click();
  const gallery = page.getByRole("dialog", { name: "Gallery" });
  const links = gallery.getByRole("link");
  await expect(gallery.getByRole("searchbox")).toBeFocused();
  const listed = raftarium("list").match(/^\S+/gm);
  const targets = await links.evaluateAll((all) => all.map((link) => link.getAttribute("href")));
  expect(targets.sort()).toEqual(["", "inspect", ...listed].map((name) => `#${name}`).sort());

  await page.setViewportSize({ width: 360, height: 740 });
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    // axe takes a link to #name that is scrolled out of sight for a skip link. Here it opens a story.
    const axe = new AxeBuilder({ page }).include("dialog").disableRules("skip-link");
    expect((await axe.analyze()).violations).toEqual([]);
  }
  expect(await gallery.locator(".gallery-shelves").evaluate((all) => all.scrollWidth - all.clientWidth)).toBe(0);
  await page.setViewportSize({ width: 1440, height: 900 });

  await gallery.getByRole("searchbox").fill("<i>");
  await expect(gallery).toContainText("Nothing matches “<i>”.");
  await gallery.getByRole("searchbox").fill("ANSWERS 18667");
  await expect(links).toHaveText(["One transaction, two answers", "Fixed →"]);
  await links.last().click();
  await expect(gallery).toHaveCount(0);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("One transaction, one answer");
});

test("Enter in the filter opens the first match, and nothing if there is none", async ({ site, page }) => {
  await site.open();
  await site.button("Gallery").click();
  const gallery = page.getByRole("dialog", { name: "Gallery" });
  for (const filter of ["", "no such words"]) {
    await gallery.getByRole("searchbox").fill(filter);
    await page.keyboard.press("Enter");
    await expect(gallery).toBeVisible();
  }
  await gallery.getByRole("searchbox").fill("snapshot");
  await expect(gallery.getByRole("link").first()).toHaveText("12. Snapshots");
  await page.keyboard.press("Enter");
  await expect(page).toHaveURL(/#snapshots$/);
  await expect(gallery).toHaveCount(0);
});

test("the gallery has the glossary, which the filter searches too", async ({ site, page }) => {
  await site.open();
  await site.button("Gallery").click();
  const glossary = page.getByRole("region", { name: "Glossary" });
  await site.button("Glossary").click();
  await expect(glossary.getByRole("term").first()).toBeInViewport();
  await page.getByRole("searchbox").fill("majorities");
  await expect(glossary.getByRole("term")).toHaveText(["majority"]);
  await expect(glossary.getByRole("definition")).toContainText("More than half");
});
