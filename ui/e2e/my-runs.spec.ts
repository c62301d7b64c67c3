import { readFileSync } from "node:fs";
import AxeBuilder from "@axe-core/playwright";
import { drive, expect, inRepository, stored, test } from "./fixtures";
import { newTab, openMyRuns, ownAddress, writeDraft } from "./my-runs-fixtures";

const story = "# My own story\n\n```console\n$ echo written\n```\n\n## End\n";

test("a story, changed runs and a built cluster outlive a lesson, a stray paste and the tab", async ({
  site,
  page,
  url,
}) => {
  // The order of the runs must not depend on their being changed in different milliseconds.
  await page.addInitScript((now) => (Date.now = () => now), Date.now());
  await site.open();
  await site.run("etcdctl put first 1");
  await writeDraft(page, "mine.md", story);
  await site.button("Run").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("My own story");
  await page.evaluate(() => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "# Stray\n\n```console\n$ true\n```\n");
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  });
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Stray");
  await site.button("Bring it back").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("My own story");
  await site.turnTo("quorum");
  await site.idle();
  await site.run("echo second");
  await site.menu("Build a cluster…");
  await page.getByRole("form", { name: "Sandbox" }).locator("[type=submit]").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("A cluster to break");

  const { tab, site: next } = await newTab(page, url);
  await page.close();
  const links = (await openMyRuns(tab)).getByRole("link");
  await expect(links).toHaveText(["Built cluster", /./, "Stray", "My own story", "Playground"]);
  await links.last().click();
  await expect(next.log).toContainText(/put first 1\s+OK/);
});

for (const engine of ["is running", "is still downloading"]) {
  test(`a command outlives a tab that closes at once, while the engine ${engine}`, async ({ site, page, url }) => {
    await site.open();
    const other = await page.context().newPage();
    if (engine === "is running") await site.run("true");
    else await page.context().route(/\.wasm$/, () => undefined);
    // No write to IndexedDB starts from here on, as when the tab closes first.
    await page.evaluate(() => {
      IDBObjectStore.prototype.get = () => ({}) as IDBRequest;
    });
    await site.enter("etcdctl put last word");
    await page.close();
    await other.context().unrouteAll({ behavior: "ignoreErrors" });
    const next = drive(other, url);
    await next.open();
    await (await openMyRuns(other)).getByRole("link").click();
    await expect(next.log).toContainText(/put last word\s+OK/);
  });
}

test("each run has its own draft, which outlives a reload, a discard and the tab", async ({ site, page, url }) => {
  const text = page.getByRole("textbox", { name: "Scenario text" });
  await site.open();
  await writeDraft(page, "a.t", "$ echo 'draft one");
  await page.reload();
  await expect(text).toHaveText("$ echo 'draft one");
  await site.button("Discard changes").click();
  await expect(text).toContainText("sim cluster etcd");
  await site.button("Undo the discard").click();
  await site.button("Run").click();
  await expect(page.getByRole("alert")).toContainText("a.t:1");
  const address = page.url();

  await page.getByLabel("Version").selectOption("3.4.23");
  await expect(page).toHaveURL(/#playground=3\.4\.23$/);
  await site.button("Edit").click();
  await expect(text).toContainText("3.4.23");
  await text.fill("$ echo draft two");

  const { tab, site: next } = await newTab(page, address);
  await page.close();
  await next.button("Open the draft").click();
  await expect(tab.getByRole("textbox", { name: "Scenario text" })).toHaveText("$ echo 'draft one");
  await tab.goto(url);
  await expect((await openMyRuns(tab)).getByRole("listitem")).toHaveText([/Draft/, /Draft/]);
});

test("a run is renamed, downloaded, deleted and brought back by keyboard, and its file opens", async ({
  site,
  page,
}) => {
  await site.open("quorum");
  await site.run("echo mine");
  const region = await openMyRuns(page);
  await region.getByRole("button", { name: "Rename" }).press("Enter");
  await page.keyboard.type("not this");
  await page.keyboard.press("Escape");
  await page.keyboard.press("Enter");
  await page.keyboard.type("<b>Best</b>\n");
  await expect(region.getByRole("link")).toHaveText("<b>Best</b>");

  await page.keyboard.press("Tab");
  const [file] = await Promise.all([page.waitForEvent("download"), page.keyboard.press("Enter")]);
  await page.keyboard.press("Tab");
  await page.keyboard.press("Enter");
  await expect(region).toContainText("None yet");
  await expect(page).toHaveURL(/#quorum$/);
  await expect(site.button("Undo")).toBeFocused();
  await page.keyboard.press("Escape");
  await openMyRuns(page);
  await site.button("Undo").click();
  await expect(region.getByRole("link")).toHaveText("<b>Best</b>");
  await region.getByRole("button", { name: "Delete" }).click();
  await expect(site.button("Undo")).toBeVisible();
  await page.reload();
  await site.idle();
  expect(await stored(page)).not.toContain("Best");

  await site.choose(file.suggestedFilename(), readFileSync(await file.path()));
  await expect(site.log).toContainText("echo mine");
  await expect(page.getByLabel("Branch").locator("option")).toHaveCount(2);
  await expect((await openMyRuns(page)).getByRole("link")).toHaveText("<b>Best</b>");
});

test("many runs are listed, filtered and accessible, on a phone too", async ({ site, page }) => {
  await site.open();
  for (let number = 1; number <= 12; number++) {
    await site.choose(`s${number}.md`, story.replace("My own story", `Story ${number} ${"long ".repeat(number)}`));
    await expect(page.getByRole("heading", { level: 1 })).toContainText(`Story ${number} `);
  }
  const region = await openMyRuns(page);
  await expect(region.getByRole("link")).toHaveCount(12);
  await region.getByRole("button", { name: "Delete" }).nth(1).dblclick();
  await expect(region.getByRole("link")).toHaveCount(11);
  await page.setViewportSize({ width: 360, height: 740 });
  for (const colorScheme of ["light", "dark"] as const) {
    await page.emulateMedia({ colorScheme });
    // axe takes a link to #name that is scrolled out of sight for a skip link.
    const axe = new AxeBuilder({ page }).include("dialog").disableRules("skip-link");
    expect((await axe.analyze()).violations).toEqual([]);
  }
  expect(await region.getByRole("list").evaluate((list) => list.scrollWidth - list.clientWidth)).toBe(0);
  await page.getByRole("searchbox").fill("s7.md");
  await expect(page.getByRole("dialog").getByRole("link")).toHaveText([/^Story 7/]);
});

for (const how of ["opens the same stored run", "is a duplicate"]) {
  test(`a second tab that ${how} does not overwrite the first`, async ({ site, page }) => {
    await site.open();
    await site.run("echo common");
    // A window that the page opens starts with a copy of its sessionStorage, as a duplicated tab does.
    const tab =
      how === "is a duplicate"
        ? (await Promise.all([page.waitForEvent("popup"), page.evaluate(() => void open(location.href))]))[0]
        : (await newTab(page, page.url())).tab;
    const second = drive(tab, page.url());
    await expect(second.log).toContainText("common");
    await site.run("echo left");
    await second.run("echo right");
    await site.run("echo left again");
    await expect(tab).not.toHaveURL(page.url());

    await Promise.all([page.reload(), tab.reload()]);
    await expect(site.log).toContainText(/common[\s\S]*left[\s\S]*left again/);
    await expect(site.log).not.toContainText("right");
    await expect(second.log).toContainText(/common[\s\S]*right/);
    await expect(second.log).not.toContainText("left");
    await expect((await openMyRuns(page)).getByRole("link")).toHaveText(["Playground", "Playground (copy)"]);
  });
}

for (const obstacle of ["full", "refuses"]) {
  test(`when the storage ${obstacle === "full" ? "is full" : "is refused"}, the page says so and offers the file`, async ({
    site,
    page,
    url,
  }) => {
    if (obstacle === "full") {
      const protocol = await page.context().newCDPSession(page);
      await protocol.send("Storage.overrideQuotaForOrigin", { origin: new URL(url).origin, quotaSize: 1 });
    } else {
      await page.addInitScript(() => {
        const get = () => {
          throw new DOMException("Access is denied.", "SecurityError");
        };
        for (const name of ["indexedDB", "localStorage", "sessionStorage"])
          Object.defineProperty(window, name, { get });
      });
    }
    await site.open();
    await site.run("echo precious");
    await expect(page.getByRole("alert")).toContainText(obstacle);
    await site.turnTo("quorum");
    await page.goBack();
    await expect(site.log).toContainText("precious");

    const closing = page.waitForEvent("dialog");
    await page.close({ runBeforeUnload: true });
    await (await closing).dismiss();
    const [file] = await Promise.all([page.waitForEvent("download"), site.button("Download it").click()]);
    await expect(page.getByRole("alert")).toHaveCount(0);
    await page.goto(url);
    await site.idle();
    await site.choose(file.suggestedFilename(), readFileSync(await file.path()));
    await expect(site.log).toContainText("precious");
  });
}

test("a tab of the first release is taken over", async ({ site, page, url }) => {
  await site.open();
  const tab = JSON.parse(readFileSync(inRepository("ui/src/testing/format-1.tab"), "utf8"));
  const inputs = ["sim cluster etcd", "echo aside"].map((text) => ({ t: 0, op: "submit", text }));
  tab.aside = { format: 1, branch: 0, branches: [{ inputs, end: 1e6, cursor: 1e6 }] };
  const drafts = { "lessons/quorum.md": { name: "quorum.md", text: "# Half written" } };
  await page.evaluate(
    (items) => {
      for (const [key, value] of Object.entries(items))
        sessionStorage.setItem(`raftarium.${key}`, JSON.stringify(value));
    },
    { tab, drafts },
  );
  await page.reload();
  await expect(site.log).toContainText(/sim crash m3[\s\S]*typed/);
  await expect(page.getByText("the model has been corrected since")).toBeVisible();
  await expect(page).toHaveURL(ownAddress);

  const { tab: next, site: later } = await newTab(page, url);
  await expect((await openMyRuns(next)).getByRole("link")).toHaveCount(3);
  await next.getByRole("link", { name: "Draft of quorum.md" }).click();
  await expect(later.log).toContainText("sim cluster etcd");
  await later.button("Edit").click();
  await expect(next.getByRole("textbox", { name: "Scenario text" })).toHaveText("# Half written");
});

test("a saved clone, and all that comes of it, is stored only on request", async ({ site, page }) => {
  const mark = /realMark = "(.*)"/.exec(readFileSync(inRepository("ui/src/generated/protocol.ts"), "utf8"))[1];
  await site.open();
  await site.choose("clone.t", `# ${mark}\n$ sim cluster etcd\n$ etcdctl put password secret-cloned\nOK\n`);
  await expect(page.getByRole("region", { name: "Clone" })).toContainText("not stored");
  await site.idle();
  await site.run("echo secret-typed");
  await site.input.fill("secret-unsent");
  await writeDraft(page, "unmarked.t", "$ echo secret-edited\n");
  await site.button("Run").click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("unmarked.t");
  await site.turnTo("quorum");
  await page.goBack();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("unmarked.t");
  await page.goBack();
  await expect(site.log).toContainText("secret-typed");
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("held real data");
  expect(await stored(page)).not.toContain("secret");

  await site.choose("clone.t", `# ${mark}\n$ sim cluster etcd\n`);
  await site.button("Keep in this browser").click();
  await site.idle();
  await site.run("echo secret-allowed");
  await page.reload();
  await expect(site.log).toContainText("secret-allowed");
  await (await openMyRuns(page)).getByRole("button", { name: "Download" }).click();
  await expect(page.getByRole("dialog", { name: "This run holds real data" })).toBeVisible();
});
