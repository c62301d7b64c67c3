import { drive, expect, test } from "./fixtures";
import { ownAddress } from "./my-runs-fixtures";

test("Back and Forward return to a lesson's branches, and to a solved drill", async ({ site, page }) => {
  await site.open("quorum");
  await site.run("echo branched");
  await site.turnTo("drill-no-space");
  for (let hint = 1; hint <= 3; hint++) await site.button(`Hint ${hint} of 3`).click();
  await site.button("Show the solution").click();
  await page.getByLabel("Speed").selectOption("10× faster");
  await site.enter(await page.locator(".hint pre").last().textContent());
  await expect(page.getByText("Solved.")).toBeVisible();

  await page.goBack();
  await expect(site.log).toContainText("branched");
  await page.getByLabel("Branch").selectOption("0");
  await expect(site.log).not.toContainText("branched");
  await page.goForward();
  await expect(page.getByText("Solved.")).toBeVisible();
  await expect(page.locator(".hint")).toHaveCount(4);
  await expect(page.getByRole("alert")).toHaveCount(0);
});

test("the address follows a run through Share, a change, a file and Back", async ({ site, page }) => {
  await site.open();
  await site.run("echo shared");
  await expect(page).toHaveURL(ownAddress);
  const original = page.url();
  await site.button("Share").click();
  const field = page.getByRole("textbox", { name: "Link" });
  await expect(field).toHaveValue(/#run=/);
  const link = await field.inputValue();
  await site.button("Close").click();
  await site.run("echo later");
  await expect(page).toHaveURL(original);

  await page.goto(link);
  await expect(site.log).not.toContainText("later");
  await page.reload();
  await expect(site.log).toContainText("shared");
  await expect(page).toHaveURL(link);
  await site.run("echo changed");
  await expect(page).toHaveURL(ownAddress);
  const changed = page.url();
  expect(changed).not.toBe(original);

  await site.choose("file.t", "$ echo file\n");
  await expect(page).not.toHaveURL(changed);
  await page.reload();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("file.t");
  await page.goBack();
  await expect(site.log).toContainText("changed");
  await page.goBack();
  await expect(site.log).toContainText("later");
  await expect(page).toHaveURL(original);
});

test("a reload just after a change of address opens the new one", async ({ site, page }) => {
  await site.open();
  await site.run("echo old");
  const loaded = page.waitForEvent("load");
  await page.evaluate(() => {
    location.hash = "quorum";
    location.reload();
  });
  await loaded;
  await expect(page.getByLabel("Scenario")).toHaveValue("quorum");
  await expect(site.log).not.toContainText("echo old");
  await page.goBack();
  await expect(site.log).toContainText("echo old");
});

test("an address that cannot be opened says why, and gives way to the one on screen", async ({
  site,
  page,
  browser,
}) => {
  await site.open("quorum");
  await page.evaluate(() => (location.hash = "nothing"));
  await expect(page.getByRole("alert")).toContainText("No story is named “nothing”");
  await expect(page).toHaveURL(/#quorum$/);
  await site.run("echo mine");
  await expect(page).toHaveURL(ownAddress);

  const elsewhere = await browser.newPage();
  await drive(elsewhere, page.url()).open();
  await expect(elsewhere.getByRole("alert")).toContainText("made in another browser");
  expect(new URL(elsewhere.url()).hash).toBe("");
  await elsewhere.close();
});

test("a reload keeps the row of two runs side by side", async ({ site, page, url }) => {
  await page.goto(`${url}#compare=etcd-18667`);
  await site.button("Next →").click();
  const row = page.locator("[aria-current=step] .bead");
  await expect(row).toHaveText("1");
  await page.reload();
  await expect(row).toHaveText("1");
});

test("a link to what is on show keeps the reader's place", async ({ site, page }) => {
  await site.open("etcd-18667");
  await site.button("Next →").click();
  const step = page.locator("[aria-current=step] .bead");
  await expect(step).toHaveText("1");
  const entry = await page.evaluate(() => history.state);
  await page.locator("a[aria-current=page]").click();
  expect(await page.evaluate(() => history.state)).toEqual(entry);
  await expect(step).toHaveText("1");
});
