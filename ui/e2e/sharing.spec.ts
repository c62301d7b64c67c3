import { pathToFileURL } from "node:url";
import { deflateSync } from "node:zlib";
import { expect, raftarium, test } from "./fixtures";

async function share(site, page) {
  await site.button("Share").click();
  await expect(page.locator(".share-digest code")).toHaveText(/^[0-9a-f]{64}$/);
  const shared = {
    link: await page.getByRole("textbox", { name: "Link" }).inputValue(),
    digest: await page.locator(".share-digest code").innerText(),
  };
  await site.button("Close").click();
  return shared;
}

test("a run made by clicking reopens from its link with the same digest", async ({ site, page, context }, testInfo) => {
  await context.grantPermissions(["clipboard-write", "clipboard-read"]);
  await site.open();
  await site.button("Link between m1 and m3: healthy").click();
  await page.getByRole("menuitem", { name: /^Slow down/ }).click();
  await site.idle();
  await site.button("Pause").click();
  await site.button(/^Write a key/).click();
  await site.button("Step forward").click();
  await expect(site.button("Ctrl-C")).toBeVisible();
  await site.button(/^m3:/).click();
  await page.getByRole("menuitem", { name: /^Crash/ }).click();
  await expect(site.log).toContainText("$ sim crash m3 # meanwhile");
  await site.button("Play").click();
  await site.idle();
  for (let press = 0; press < 2; press++) await site.button("Step back").click();

  const { link, digest } = await share(site, page);
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(link);
  const seen = () =>
    Promise.all([page.getByRole("timer").innerText(), site.log.innerText(), site.inspector.innerText()]);
  const before = await seen();

  await page.evaluate(() => sessionStorage.clear());
  await page.goto("about:blank");
  await page.goto(link);
  await expect.poll(seen).toEqual(before);
  await expect(page.getByRole("alert")).toHaveCount(0);
  expect((await share(site, page)).digest).toBe(digest);

  const download = page.waitForEvent("download");
  await site.menu("Save run");
  await (await download).saveAs(testInfo.outputPath("run.t"));
  await expect(page.getByRole("status")).toContainText(raftarium("run", "--digest", testInfo.outputPath("run.t")));
});

test("a reload keeps the story's place, the branches and what was being typed", async ({ site, page }) => {
  await site.open("etcd-18667");
  await site.button(/Compact the history$/).click();
  await expect(site.log).toContainText("compacted revision");
  await site.idle();
  await site.run("etcdctl put mine 1");
  await site.enter("etcdctl txn -i");
  await expect(site.log).toContainText("compares:");
  await site.input.fill('value("mine") = "1"');

  await page.reload();
  await expect(site.log).toContainText(/put mine 1\s+OK[\s\S]*compares:/);
  await expect(site.button(/Compact the history$/)).toHaveAttribute("aria-current", "step");
  await expect(site.input).toHaveValue('value("mine") = "1"');
  await site.input.press("Enter");
  await site.enter("\n\n");
  await expect(site.log).toContainText("SUCCESS");
  await page.getByLabel("Branch").selectOption("0");
  await expect(site.log).not.toContainText("mine");

  await site.turnTo("election");
  await site.button("Bring it back").click();
  await page.getByLabel("Branch").selectOption("1");
  await expect(site.log).toContainText("SUCCESS");
});

test("dragging the timeline back and typing starts a branch; a long replay can be cancelled", async ({
  site,
  page,
}) => {
  await site.open();
  await site.run("etcdctl put early 1");
  await site.run("sleep 5; etcdctl put late 1");
  await page.getByRole("slider", { name: "Time" }).fill("1200");
  await expect(site.inspector).not.toContainText("late");
  await site.enter("etcdctl put other 1");
  await expect(page.getByLabel("Branch")).toHaveValue("1");
  await page.getByLabel("Branch").selectOption("0");
  await site.button("To now").click();
  await expect(site.inspector).toContainText("late");

  // A link of a few hundred bytes can stand for days of simulated time.
  const days = {
    format: 1,
    branch: 0,
    branches: [{ inputs: [{ t: 0, op: "submit", text: "sim cluster etcd" }], end: 1e12, cursor: 0 }],
  };
  await page.evaluate(
    (link) => (location.hash = link),
    `run=1.${deflateSync(JSON.stringify(days)).toString("base64url")}`,
  );
  await expect.poll(() => page.getByRole("progressbar").evaluate((bar) => bar.value)).toBeGreaterThan(0);
  await site.button("Cancel").click();
  await expect(page.getByRole("progressbar")).toHaveCount(0);
  expect(await site.run("etcdctl get late --print-value-only")).toBe("1\n");
});

test("a file can be dropped or pasted on the page", async ({ site, page }) => {
  await site.open();
  await page.evaluate(() => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File(["$ echo dropped\ndropped\n"], "dropped.t"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
  });
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("dropped.t");
  await page.evaluate(() => {
    const clipboardData = new DataTransfer();
    clipboardData.setData("text/plain", "# Pasted\n\n```console\n$ echo pasted\n```\n\n## End\n");
    document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true, cancelable: true }));
  });
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("Pasted");
});

test("binary and non-Latin keys survive the views, a link, a saved run and an export", async ({
  site,
  page,
}, testInfo) => {
  const shown = [String.raw`"\xff"`, String.raw`"\xfe"`, String.raw`"\x1b[2J"`, "ключ", "שלום 🎉"];
  const expectShown = async () => {
    for (const text of shown)
      await expect(page.getByRole("table", { name: "Keys on each member" })).toContainText(text);
  };
  await site.open();
  await site.run(String.raw`etcdctl put $'\xff' $'\e[2J'; etcdctl put $'\xfe' 1; etcdctl put ключ 'שלום 🎉'; sleep 1`);
  expect(await site.run("etcdctl get ключ")).toBe("ключ\nשלום 🎉\n");
  await site.run("etcdctl get '' --prefix");
  await expectShown();

  const { link, digest } = await share(site, page);
  await page.evaluate(() => sessionStorage.clear());
  await page.goto("about:blank");
  await page.goto(link);
  await expectShown();
  expect((await share(site, page)).digest).toBe(digest);

  const [saved, exported] = ["run.t", "run.html"].map((name) => testInfo.outputPath(name));
  const download = page.waitForEvent("download");
  await site.menu("Save run");
  await (await download).saveAs(saved);
  expect(raftarium("run", saved)).toMatch(/^ok/);
  raftarium("export", saved, "-o", exported);
  await page.unrouteAll();
  await page.goto(pathToFileURL(exported).href);
  await expect(site.log).toContainText("שלום 🎉");
});
