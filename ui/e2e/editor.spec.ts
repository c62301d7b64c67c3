import { readFileSync } from "node:fs";
import AxeBuilder from "@axe-core/playwright";
import { expect, test } from "./fixtures";

const editorChunk = /\/code-[\w-]+\.js$/;

test("the editor loads on demand, marks a problem at its line, downloads and runs", async ({ site, page }) => {
  const fetched: string[] = [];
  page.on("request", (request) => editorChunk.test(request.url()) && fetched.push(request.url()));
  await site.open();
  expect(fetched).toEqual([]);
  await site.button("Edit").click();
  const dialog = page.getByRole("dialog");
  const text = dialog.getByRole("textbox", { name: "Scenario text" });
  await expect(text).toBeFocused();
  expect(fetched).toHaveLength(1);

  await dialog.getByLabel("File name").fill("mine.t");
  await text.fill("$ etcdctl put a 1\nOK\n$ echo 'open\n$ true");
  await expect(dialog.locator(".cm-lintRange-error")).toHaveText("$ echo 'open");
  await expect(dialog.locator(".cm-lint-marker-error")).toBeVisible();
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    expect((await new AxeBuilder({ page }).include("dialog").analyze()).violations).toEqual([]);
  }
  await text.press("Tab");
  await expect(dialog.getByRole("button", { name: /Error, line 3/ })).toBeFocused();
  await page.keyboard.press("Enter");
  await page.keyboard.press("End");
  await page.keyboard.type("'\nopen");
  await expect(dialog.getByRole("status")).toHaveText("✓ No problems");

  await page.keyboard.press("Escape");
  await expect(site.button("Edit")).toBeFocused();
  await site.button("Edit").click();
  const [saved] = await Promise.all([page.waitForEvent("download"), dialog.getByText("Download").click()]);
  expect(saved.suggestedFilename()).toBe("mine.t");
  expect(readFileSync(await saved.path(), "utf8")).toBe("$ etcdctl put a 1\nOK\n$ echo 'open'\nopen\n$ true");
  await text.press("Control+Enter");
  await expect(dialog).toHaveCount(0);
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("mine.t");
});

test("if the editor cannot be fetched, the text can still be edited and run", async ({ site, page }) => {
  await page.route(editorChunk, (route) => route.abort());
  await site.open();
  await site.button("Edit").click();
  const dialog = page.getByRole("dialog");
  await expect(dialog.getByRole("alert")).toContainText("could not be loaded");
  const text = dialog.getByRole("textbox", { name: "Scenario text" });
  await expect(text).toHaveValue(/\$ /);
  await dialog.getByLabel("File name").fill("plain.md");
  await text.fill("# Typed plainly\n\n```console\n$ true\n```");
  await dialog.getByRole("button", { name: "Run", exact: true }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Typed plainly");
});

for (const field of ["Scenario text", "File name"]) {
  test(`when the editor arrives late, the focus ends in ${field}`, async ({ site, page }) => {
    await site.open();
    let release = () => {};
    const released = new Promise<void>((resolve) => (release = resolve));
    await page.route(editorChunk, (route) => released.then(() => route.continue()));
    await site.button("Edit").click();
    await expect(page.getByText("Loading the editor…")).toBeVisible();
    if (field === "File name") await page.getByLabel(field).click();
    release();
    await expect(page.getByRole("textbox", { name: "Scenario text" })).toBeVisible();
    await expect(page.getByRole("textbox", { name: field })).toBeFocused();
  });
}
