import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, raftarium, test } from "./fixtures";

function terminalOf(page: Page, number: number) {
  const input = page.getByRole("textbox", { name: `Terminal ${number}`, exact: true });
  return {
    input,
    log: page.getByRole("log", { name: `Output of terminal ${number}` }),
    tab: page.getByRole("tab", { name: new RegExp(`^Terminal ${number}\\b`) }),
    async enter(text: string) {
      await input.fill(text);
      await input.press("Enter");
    },
  };
}

/** Starts a watch, and types a put into the same terminal, as a newcomer would. */
async function putBehindWatch(page: Page, site) {
  await site.enter("etcdctl watch foo");
  await expect(site.log).toContainText("$ etcdctl watch foo");
  // The watch needs a moment to reach its member.
  await expect(page.getByText(/A watch on foo starts/).first()).toBeVisible();
  await site.input.fill("etcdctl put foo bar");
  await expect(site.button("Run in terminal 2")).toBeVisible();
  await site.expectAccessible();
  await site.input.press("Enter");
  await expect(terminalOf(page, 2).log).toContainText("OK");
  await expect(terminalOf(page, 2).input).toBeFocused();
}

test("a put behind a watch runs beside it, and the run outlives a reload and a save", async ({ site, page }) => {
  const [first, second] = [terminalOf(page, 1), terminalOf(page, 2)];
  await site.open();
  await putBehindWatch(page, site);
  await expect(first.log).toContainText("PUT\nfoo\nbar");
  await expect(first.tab).toHaveAccessibleName(/running etcdctl watch foo/);
  await site.expectAccessible();

  await page.reload();
  await expect(second.log).toContainText("OK");
  await second.input.press("ArrowUp");
  await expect(second.input).toHaveValue("etcdctl put foo bar");
  await second.enter("etcdctl del foo");
  await expect(first.log).toContainText("DELETE");

  const download = page.waitForEvent("download");
  await site.menu("Save run");
  const file = test.info().outputPath("run.t");
  await (await download).saveAs(file);
  expect(readFileSync(file, "utf8")).toContain("terminal 2 type 'etcdctl del foo'");
  raftarium("run", file);
});

test("the keyboard opens, changes, interrupts and closes terminals", async ({ site, page }) => {
  const [first, second] = [terminalOf(page, 1), terminalOf(page, 2)];
  await site.open();
  await site.button("New terminal").press("Enter");
  await expect(second.input).toBeFocused();
  await second.enter("etcdctl lock m");
  await expect(second.log).toContainText(/m\/[\da-f]+/);
  await first.enter("etcdctl lock m echo got it");
  await site.button("One at a time").click();
  await expect(second.input).toBeHidden();

  await first.tab.press("ArrowRight");
  await expect(second.tab).toBeFocused();
  await second.tab.press("Enter");
  await expect(second.input).toBeFocused();
  await second.input.press("Control+c");
  await expect(first.tab).toHaveAccessibleName("Terminal 1 new output");
  await second.tab.press("Delete");
  await expect(page.getByRole("tablist", { name: "Terminals" })).toBeHidden();
  await expect(site.log).toContainText("got it\n");
  await expect(site.input).toBeFocused();
});

test("etcd runs in the foreground, and its long lines stay in their terminal", async ({ site, page }) => {
  const [first, second] = [terminalOf(page, 1), terminalOf(page, 2)];
  const [client, peer] = ["http://localhost:12379", "http://localhost:12380"];
  await site.open();
  await site.run("etcdctl put used 1");
  await site.enter(`etcd --listen-client-urls ${client} --advertise-client-urls ${client} --listen-peer-urls ${peer}`);
  await expect(site.log).toContainText("ready to serve client requests");
  await site.enter(`etcdctl --endpoints ${client} put a 1`);
  await expect(second.log).toContainText("OK");
  const screens = await page.locator(".screen").evaluateAll((all) => all.map((s) => [s.clientWidth, s.scrollWidth]));
  expect(screens.map(([visible, whole]) => whole - visible)).toEqual([0, 0]);
  await expect(first.input).toBeInViewport();

  await second.enter("ssh m2");
  await expect(second.tab).toHaveAccessibleName("Terminal 2 on m2");
  await expect(page.locator(".prompt .sign")).toHaveAttribute("data-host", "m2");
  await second.enter("exit");
  await expect(second.tab).toHaveAccessibleName("Terminal 2");
});

test("a notice stands in its command's terminal, with a label, and is not copied", async ({ site, page }) => {
  const [first, second] = [terminalOf(page, 1), terminalOf(page, 2)];
  await site.open();
  await site.run("etcdctl put used 1; ssh elsewhere true");
  await site.button("New terminal").click();
  await second.enter("etcdctl --endpoints=127.0.0.1:9999 get a; echo done");
  await expect(second.log.locator(".stdout")).toHaveText("done");
  await expect(first.log.getByRole("note")).toHaveText(/^Assumed elsewhere is a new machine/);
  await expect(second.log.getByRole("note")).toHaveText(/^Hint Nothing listens at/);
  const selected = await second.log.evaluate((log) => {
    getSelection().selectAllChildren(log);
    return getSelection().toString();
  });
  expect(selected).toContain("Error: context deadline exceeded");
  expect(selected).not.toContain("Nothing listens");
  await site.expectAccessible();
});

test.describe("on a phone, in the story layout", () => {
  test.use({ viewport: { width: 390, height: 844 }, hasTouch: true, layout: "story" });

  test("terminals are tabs, and a hidden one says that it has news", async ({ site, page, url }) => {
    const first = terminalOf(page, 1);
    await page.goto(`${url}#election`);
    await site.button("Terminal").click();
    await putBehindWatch(page, site);
    await expect(first.tab).toHaveAccessibleName(/new output$/);
    await expect(site.button("One at a time")).toBeHidden();
    await expect(terminalOf(page, 2).tab).toBeInViewport({ ratio: 1 });
    await site.expectAccessible();
    await first.tab.click();
    await expect(first.log).toContainText("PUT\nfoo\nbar");
    await expect(first.tab).not.toHaveAccessibleName(/new output/);
  });
});
