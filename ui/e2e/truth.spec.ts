// The page says only what the run on show has done.
import { readFileSync } from "node:fs";
import { drive, expect, inRepository, test } from "./fixtures";

const readme = readFileSync(inRepository("README.md"), "utf8");
const readmeBlock = /```console\n([\s\S]*?)\n```/.exec(readme)[1];

test("a skipped entry is called skipped in every view", async ({ site, page }) => {
  await site.open("etcd-13766");
  await site.button("Run all").click();
  await expect(page.locator(".digest")).toBeVisible();
  await expect(site.button(/: k = \S+, skipped$/)).toHaveAccessibleName(/^m3, /);
  await expect(site.inspector.getByRole("row", { name: /✕ skipped$/ }).first()).toBeVisible();
  await expect(site.inspector.getByRole("row", { name: /^Skipped by/ })).toContainText("m3");
  await site.inspector.getByRole("button", { name: "k", exact: true }).click();
  await expect(page.getByRole("table", { name: "History of k" })).toContainText("3newnew✕ skipped");
  await expect(site.inspector).not.toContainText(/by snapshot|not yet/);
  await page.getByRole("tab", { name: "Events" }).click();
  await expect(site.button(/m3 skips entry \d+ \(put k\)/)).toHaveCount(1);
});

test("the member that is left with a lost write is the one marked", async ({ site, page }) => {
  await site.open("consul-leave");
  await site.button("Run all").click();
  await expect(page.locator(".digest")).toBeVisible();
  await expect(site.button(/differs from the others$/)).toHaveAccessibleName(/^s3:/);
  await expect(site.inspector.getByRole("row", { name: /^config\/version/ }).locator(".odd")).toHaveText("3");
});

test("Solved belongs to the branch and the time on show", async ({ site, page }) => {
  const solved = page.getByText("Solved.");
  await site.open("drill-no-space");
  for (let hint = 1; hint <= 3; hint++) await site.button(`Hint ${hint} of 3`).click();
  await site.button("Show the solution").click();
  await page.getByLabel("Speed").selectOption("10× faster");
  await site.enter(await page.locator(".hint pre").last().textContent());
  await expect(solved).toBeVisible();

  await page.getByLabel("Branch").selectOption("0");
  await expect(page.getByRole("img", { name: "not met", exact: true }).first()).toBeVisible();
  await expect(solved).toBeHidden();
  await page.getByLabel("Branch").selectOption("1");
  await expect(solved).toBeVisible();

  await page.getByRole("slider", { name: "Time" }).fill("0");
  await expect(solved).toBeHidden();
  await site.button("To now").click();
  await expect(solved).toBeVisible();

  // This branch has a long name, which must not push its menu off a phone's screen.
  await page.setViewportSize({ width: 390, height: 750 });
  await expect(page.getByLabel("Branch")).toBeInViewport({ ratio: 1 });
});

test("a step played with changes has no answer ticked, and an earlier one keeps its own", async ({ site, page }) => {
  await site.open("datacenters");
  await site.run("sim crash m2");
  await site.button("Next, with my changes").click();
  await expect(page.locator(".step-body")).toContainText("Yours may go another way");
  await expect(page.locator(".step-body")).toContainText("About 100 ms");
  await expect(page.locator(".question .right")).toHaveCount(0);
  await expect(page.locator(".step-body")).not.toContainText("nearer site");

  await site.button("Resume the story").click();
  await expect(page.locator(".question .right")).toHaveCount(1);
  await site.idle();
  await site.run("echo later");
  await expect(page.locator(".question .right")).toHaveCount(1);
});

test("a cluster that is unlike its release says so wherever its version is", async ({ site, page }) => {
  const [box, picker] = [page.locator(".cluster"), page.getByLabel("Version").locator(":checked")];
  await site.open();
  await expect(box).not.toContainText("bug");
  await site.run("sim bug off etcd-18667");
  await expect(box).toContainText("etcd 3.6.17, bug etcd-18667 off");
  await expect(picker).toHaveText("etcd 3.6.17, bug off");
  await site.run("sim bug on etcd-18667; sim bug on etcd-13766 m2");
  await expect(box).toContainText("bug etcd-13766 on for m2");
  await site.button(/^m2: /).click();
  await expect(site.inspector).toContainText("etcd 3.6.17, bug etcd-13766 on");
  await page.keyboard.press("Escape");
  await site.run("sim cluster consul --version 1.9.16");
  await expect(box.last()).toContainText(/model(led as| of) 1\.7\.3/);
});

test("Mend gives a cut link back the latency that it had", async ({ site, page }) => {
  const choose = async (link: RegExp, fault: RegExp) => {
    await site.button(link).press("Enter");
    await page.getByRole("menuitem", { name: fault }).click();
  };
  await site.open("datacenters");
  await choose(/^Link between east and west: 50 ms$/, /^Cut/);
  await choose(/^Link between east and west: cut$/, /^Mend/);
  await choose(/^Link between east and west: 50 ms$/, /^Slow down/);
  await choose(/^Link between east and west: 200 ms$/, /^Cut/);
  await choose(/^Link between east and west: cut$/, /^Mend/);
  await choose(/^Link between east and west: 200 ms$/, /^Mend/);
  await expect(site.button("Link between east and west: 50 ms")).toBeVisible();
});

test.describe("the README's block runs on the cluster on show", () => {
  test.use({ permissions: ["clipboard-read", "clipboard-write"] });

  const pasteAndEnter = async (page) => {
    await page.evaluate((text) => navigator.clipboard.writeText(text), readmeBlock);
    await page.keyboard.press("Control+V");
    await page.keyboard.press("Enter");
  };
  const expectTheBug = async (site, page) => {
    await expect(site.log).toContainText(/v2\s+foo\s+foo/);
    await expect(page.locator(".cluster")).toContainText("etcd 3.6.17");
    await expect(site.button(/Members disagree/)).toBeVisible();
  };

  test("when pasted as the page opens", async ({ site, page }) => {
    await site.open();
    await expect(site.input).toBeFocused();
    await pasteAndEnter(page);
    await expectTheBug(site, page);
  });

  test("when the focus is elsewhere", async ({ site, page }) => {
    await site.open();
    await page.getByRole("tab", { name: "Events" }).click();
    await pasteAndEnter(page);
    await expectTheBug(site, page);
  });

  test("when pasted before any script has run", async ({ site, page, url }) => {
    let release: () => void;
    const released = new Promise<void>((resolve) => (release = resolve));
    await page.route(/\.js$/, async (route) => {
      await released;
      await route.fallback();
    });
    await page.goto(url, { waitUntil: "commit" });
    await expect(page.locator("#early-input")).toBeFocused();
    await pasteAndEnter(page);
    release();
    await expectTheBug(site, page);
  });
});

test("the terminal leaves the focus alone in a story and on a touch screen", async ({ site, browser, url }) => {
  await site.open("election");
  await expect(site.input).not.toBeFocused();
  const tablet = await browser.newContext({ hasTouch: true, isMobile: true, viewport: { width: 1024, height: 768 } });
  const touched = drive(await tablet.newPage(), url);
  await touched.open();
  await expect(touched.input).not.toBeFocused();
  await tablet.close();
});
