import type { Page } from "@playwright/test";
import { drive, expect } from "./fixtures";

export const ownAddress = /#my=[0-9a-f]{16}$/;

/** Opens the gallery, and returns its region My runs once that has been filled. */
export async function openMyRuns(page: Page) {
  await page.getByRole("button", { name: "More", exact: true }).click();
  await page
    .locator(".menu")
    .getByRole("button", { name: /^(My runs|Gallery)$/ })
    .click();
  const region = page.getByRole("region", { name: "My runs" });
  await expect(region).toHaveAttribute("aria-busy", "false");
  return region;
}

/** Opens another tab of the same browser, at an address. */
export async function newTab(page: Page, address: string) {
  const tab = await page.context().newPage();
  const site = drive(tab, address);
  await site.open();
  return { tab, site };
}

/** Puts text into the editor, which it leaves open. */
export async function writeDraft(page: Page, name: string, text: string) {
  await page.getByRole("button", { name: "Edit", exact: true }).click();
  await page.getByLabel("File name").fill(name);
  await page.getByRole("textbox", { name: "Scenario text" }).fill(text);
}
