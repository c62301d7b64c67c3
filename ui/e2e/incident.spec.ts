import { expect, raftarium, test } from "./fixtures";

/** Types the report's steps, and returns what each member then says that k2 is. */
async function typeTheReport(site) {
  await site.run("for i in {1..20}; do etcdctl put k$i v$i; done");
  await site.run("etcdctl compact 21");
  await site.enter("etcdctl txn --interactive");
  await expect(site.log).toContainText("compares:");
  for (const line of ['value("k1") = "v1"', ""]) await site.enter(line);
  await expect(site.log).toContainText("success requests (get, put, del):");
  for (const line of ["put k2 foo", "get k1 --rev=10", "", ""]) await site.enter(line);
  await expect(site.log).toContainText("Error: etcdserver: mvcc: required revision has been compacted");
  await site.idle();
  const values = [];
  for (const port of [2379, 22379, 32379]) {
    values.push((await site.run(`etcdctl --endpoints=127.0.0.1:${port} get k2`)).split("\n")[1]);
  }
  return values;
}

const cellsOf = (site, row) => site.inspector.getByRole("row", { name: row }).getByRole("cell");

test("the report's steps split the members of the opening cluster", async ({ site, page }) => {
  await site.open();
  await expect(page.getByRole("region", { name: "Topology" })).toContainText("etcd 3.6.17");
  await expect(site.button(/^m\d: leader/)).toHaveCount(1);
  await expect(site.button(/^m\d: follower/)).toHaveCount(2);

  expect(await typeTheReport(site)).toEqual(["v2", "foo", "foo"]);

  await expect(site.button("✕ Members disagree +1")).toBeVisible();
  await expect(site.button(/transaction, differs$/)).toHaveAccessibleName(/^m1, entry 30/);
  await expect(site.button(/differs from the others$/)).toHaveAccessibleName(/^m1:/);
  await expect(cellsOf(site, "if k1 = v1")).toHaveText(["✓ true", "✓ true", "✓ true"]);
  await expect(cellsOf(site, "Branch")).toHaveText(["then", "then", "then"]);
  await expect(cellsOf(site, "get k1 @10")).toHaveText(["✕ checked: compacted", "dropped", "dropped"]);
  await expect(cellsOf(site, "put k2 foo")).toHaveText(["not run", "written", "written"]);
  const firstKey = page.getByRole("table", { name: "Keys on each member" }).locator("tbody tr").first();
  await expect(firstKey.locator("> *")).toHaveText(["k2", "v2", "foo", "foo"]);
});

test("on 3.7 the same steps leave them in agreement", async ({ site, page }) => {
  await site.open();
  await page.getByLabel("Version", { exact: true }).selectOption("3.7.4");
  await expect(page.getByRole("region", { name: "Topology" })).toContainText("etcd 3.7.4");

  expect(await typeTheReport(site)).toEqual(["v2", "v2", "v2"]);

  await expect(page.getByText("All checks hold")).toBeVisible();
  await expect(cellsOf(site, "get k1 @10")).toHaveText(Array(3).fill("✕ checked: compacted"));
});

test("a pasted session runs, prompts and old output included", async ({ site, page, context }) => {
  await site.open();
  await context.grantPermissions(["clipboard-write", "clipboard-read"]);
  const session = [
    "$ ./etcdctl put a 1",
    "OK",
    "$ ./etcdctl txn -i",
    "compares:",
    "",
    "success requests (get, put, del):",
    "put a 2",
    "get a --rev=99",
    "",
    "failure requests (get, put, del):",
    "",
    "Error: something from an older run",
    "$ ./etcdctl --endpoints=localhost:22379 get a",
  ];
  await page.evaluate((text) => navigator.clipboard.writeText(text), session.join("\n"));
  await site.input.press("ControlOrMeta+v");
  await site.input.press("Enter");
  await expect(site.log).toContainText(/future revision\s+\$ .* get a\s+a\s+2\s*$/);
  expect((await site.log.innerText()).match(/compares:|not found|older run/g)).toEqual(["compares:"]);
});

test("the story plays step by step to the native digest, and can go back", async ({ site, page }) => {
  await site.open("etcd-18667");
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("One transaction, two answers");
  for (let step = 0; step < 6; step++) await site.button("Next →").click();
  await expect(page.locator(".digest code")).toHaveText(raftarium("run", "--digest", "etcd-18667"));
  await expect(site.button("✕ Members disagree +1")).toBeVisible();

  await site.button(/Compact the history/).click();
  await expect(page.getByText("All checks hold")).toBeVisible();
  await expect(site.log).not.toContainText("txn");
  await site.button("Next →").click();
  await expect(site.button(/transaction, differs$/)).toHaveAccessibleName(/^m1,/);

  await page.getByRole("link", { name: "Fixed" }).click();
  await expect(page.getByRole("heading", { level: 1 })).toHaveText("One transaction, one answer");
  await site.button("Run all").click();
  await expect(page.locator(".digest code")).toHaveText(raftarium("run", "--digest", "etcd-18667.fixed"));
  await expect(cellsOf(site, "get k1 @21")).toHaveText(["executed: 1 key", "checked", "checked"]);
});

test("a story that the reader has broken can be paused and left", async ({ site, page }) => {
  await site.open("etcd-18667");
  await site.run("sim crash m1");
  await expect(page.getByText("You have changed this run")).toBeVisible();
  for (let step = 0; step < 4; step++) await site.button("Next, with my changes").click();
  // With m1 down, the transaction waits for ever.
  await expect(site.log).toContainText("failure requests");
  await site.button("Pause").click();
  await expect(site.button(/reads the past$/)).toHaveAttribute("aria-current", "step");
  const clock = await page.getByRole("timer").innerText();
  await page.waitForTimeout(500);
  await expect(page.getByRole("timer")).toHaveText(clock);
  await site.button("Resume the story").click();
  await expect(site.log).not.toContainText("sim crash");
  await expect(site.button("✕ Members disagree")).toBeVisible();
});

test("the timeline jumps to the first violation, and side by side marks the first difference", async ({
  site,
  page,
}) => {
  await site.open("etcd-18667");
  await site.button("Run all").click();
  await expect(page.locator(".digest")).toBeVisible();
  await site.button("First violation").click();
  await expect(site.button(/reads the past$/)).toHaveAttribute("aria-current", "step");
  await expect(site.inspector).toContainText("Same entry, different results");
  await site.button("Step back").click();
  await expect(page.getByText("All checks hold")).toBeVisible();

  await page.getByRole("link", { name: "Side by side" }).click();
  const marked = page.getByRole("listitem").filter({ hasText: "First difference" });
  await marked.getByRole("button", { name: /reads the past$/ }).click();
  await expect(page.locator(".compared .verdict")).toHaveText(["✕ Members disagree", "✓ All checks hold"]);
  await site.button("Next →").click();
  await expect(page.getByRole("region", { name: "As it happened" }).locator(".differs-line")).toHaveText([
    "≠foo",
    "≠foo",
  ]);
  await site.expectAccessible();
});
