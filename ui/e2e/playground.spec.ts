import { readFileSync } from "node:fs";
import { expect, inRepository, raftarium, test } from "./fixtures";

test("a scenario with faults gives one digest natively, twice, and in the browser", async ({ site, page }) => {
  const path = inRepository("engine/testdata/faults.t");
  const digest = raftarium("run", "--digest", path);
  expect(raftarium("run", "--digest", path)).toBe(digest);
  await site.open();
  await site.choose("faults.t", readFileSync(path));
  await site.button("Run all").click();
  await expect(page.locator(".digest code")).toHaveText(digest);
});

test("clicks echo their commands, and the saved run replays natively", async ({ site, page }, testInfo) => {
  await site.open();
  await site.button("Link between m1 and m3: healthy").click();
  await page.getByRole("menuitem", { name: /^Cut/ }).click();
  await expect(site.log).toContainText("$ sim partition m1 m3");
  await expect(site.button("Link between m1 and m3: cut")).toBeVisible();

  await page.getByLabel("Speed").selectOption("Real time");
  await site.enter("sleep 1000");
  await expect(site.button("Ctrl-C")).toBeVisible();
  await site.button(/^m3:/).press("Enter");
  await page.getByRole("menuitem", { name: /^Crash/ }).press("Enter");
  await expect(site.log).toContainText("$ sim crash m3");
  await expect(site.button("m3: crashed")).toBeVisible();
  await site.input.press("Control+c");
  await site.idle();
  expect(await site.run("etcdctl put a 1")).toBe("OK\n");

  const download = page.waitForEvent("download");
  await site.menu("Save run");
  const path = testInfo.outputPath("run.t");
  await (await download).saveAs(path);
  expect(readFileSync(path, "utf8")).toMatch(
    /\$ sim at \S+ 'sim crash m3'\n\$ sim at \S+ interrupt\n\$ sleep 1000\n\[130\]/,
  );
  await expect(page.getByRole("status")).toContainText(raftarium("run", "--digest", path));
});

test("a wiped member that panics is shown as crashed, and the page goes on", async ({ site }) => {
  await site.open();
  await site.run("sim elect m1; sim wipe m3; sim start m3");
  await expect(site.button("m3: crashed · panic")).toBeVisible();
  await expect(site.inspector.locator(".callout")).toHaveText([/m3 died of a panic, "tocommit\(\d+\) is out of range/]);
  expect(await site.run("etcdctl put a 1")).toBe("OK\n");
});

test("pause stops the clock, and a step goes to the next event", async ({ site, page }) => {
  await site.open();
  await site.run("sim elect m1");
  await site.button("Pause").click();
  await site.enter("etcdctl put a 1");
  await expect(page.getByText("Paused. Press Play")).toBeVisible();
  const caption = page.locator(".caption");
  await expect(async () => {
    await site.button("Step forward").click();
    await expect(caption).toContainText(/m1 sends entry \d+ to m2/, { timeout: 500 });
  }).toPass();
  await expect(page.locator(".messages .pill", { hasText: /^entry \d+$/ })).toHaveCount(2);
  await expect(site.button(/a = 1, in memory$/)).toHaveAccessibleName(/^m1,/);
  await expect(page.locator(".countdowns circle")).toHaveCount(2);

  const clock = await page.getByRole("timer").innerText();
  await page.waitForTimeout(300);
  await expect(page.getByRole("timer")).toHaveText(clock);
  await site.button("Step back").click();
  await expect(site.button(/a = 1,/)).toHaveCount(0);
  await site.button("Play").click();
  await expect(site.button(/a = 1, applied$/)).toHaveCount(3);
  await expect(site.log).toContainText("OK");
});

test("the terminal recalls commands and continues unfinished ones", async ({ site }) => {
  await site.open();
  await site.run("echo one");
  await site.run("echo two");
  await site.input.fill("draft");
  for (const [key, text] of [
    ["ArrowUp", "echo two"],
    ["ArrowUp", "echo one"],
    ["ArrowUp", "echo one"],
    ["ArrowDown", "echo two"],
    ["ArrowDown", "draft"],
  ]) {
    await site.input.press(key);
    await expect(site.input).toHaveValue(text);
  }
  await site.enter("for i in a b; do");
  expect(await site.run("echo $i; done")).toBe("a\nb\n");
  await site.enter("wc -l");
  await site.enter("a line");
  await site.input.press("Control+d");
  await expect(site.log).toContainText(/a line\s+1\s*$/);
});

test("mistakes get a message, and the run is unharmed", async ({ site, page }) => {
  await site.open();
  await site.run("etcdctl put kept yes");
  expect(await site.run("etcdclt get kept")).toContain("etcdclt: command not found (did you mean etcdctl?)");
  expect(await site.run("echo a )")).toContain("line 1: syntax error");

  await site.choose("broken.t", "$ echo fine\nfine\n$ for i in 1; do\n> fi\n");
  await expect(page.getByRole("alert")).toContainText("broken.t:4: syntax error");
  await page.evaluate(() => (location.hash = "no-such-story"));
  await expect(page.getByRole("alert")).toContainText("No story is named “no-such-story”");
  expect(await site.run("etcdctl get kept")).toBe("kept\nyes\n");
});

test("recursion that would overflow the JavaScript stack is refused", async ({ site }) => {
  await site.open();
  for (const command of [
    `echo ${"$(".repeat(5000)}echo${")".repeat(5000)}`,
    `echo $((${"(".repeat(5000)}1${")".repeat(5000)}))`,
    "a=a; echo $((a))",
    "a='((((((((((((((((a))))))))))))))))'; echo $((a))",
    `a='${"(".repeat(5000)}1${")".repeat(5000)}'; echo $((a))`,
    "echo $(( $(for i in {1..5000}; do echo -n '('; done)1 ))",
    `a='${"1+".repeat(20000)}1'; echo $((a))`,
  ]) {
    expect(await site.run(command), command.slice(0, 30)).toMatch(/nested too deeply/);
  }
  expect(await site.run("etcdctl put still alive")).toBe("OK\n");
});

test("a file in UTF-16 opens, and its many keys scroll in a window", async ({ site, page }) => {
  await site.open();
  const script = "\ufeffme@host:~$ for i in {1000..1199}; do etcdctl put k$i é; done >/dev/null\r\n";
  await site.choose("keys.t", Buffer.from(script, "utf16le"));
  await site.button("Run all").click();
  await site.button("Show more (195 left)").click();
  const keys = page.getByRole("region", { name: "All keys" });
  await keys.evaluate((frame) => frame.scrollTo(0, frame.scrollHeight));
  await expect(keys).toContainText("k1198");
  await expect(keys).toContainText("é");
  expect(await keys.getByRole("row").count()).toBeLessThan(30);
  await site.expectAccessible();
});

test("on a phone, a suggestion shows the cluster that it acts on", async ({ site, page }) => {
  await page.setViewportSize({ width: 390, height: 844 });
  await site.open();
  await page.getByRole("tab", { name: "Story", exact: true }).click();
  await site.button(/^Write a key/).click();
  await expect(page.getByRole("img", { name: /sent “put greeting/ })).toBeVisible();
});

test("on a phone, the prompt has a line's height when its pane is first shown", async ({ site, page }) => {
  await page.setViewportSize({ width: 390, height: 750 });
  await site.open();
  await page.getByRole("tab", { name: "Terminal", exact: true }).first().click();
  await expect(site.input).toBeVisible();
});
