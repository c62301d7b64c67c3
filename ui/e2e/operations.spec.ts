import { expect, test } from "./fixtures";

test("a lease counts down with its keys, waits for a leader, and runs out", async ({ site, page }) => {
  await site.open();
  await site.run("id=$(etcdctl lease grant 30 | cut -d' ' -f2); etcdctl put --lease $id '<b>k' v; sleep 10");
  const leases = page.getByRole("table", { name: "Leases" });
  await expect(leases).toContainText("<b>k");
  await expect(leases.getByRole("cell")).toHaveText(/^1\d\.\d of 30 s$/);
  await site.run("sim crash m1 m2; sleep 60");
  await expect(leases.getByRole("cell")).toHaveText("no leader");
  await site.run("sim start m1 m2; sleep 4");
  await expect(leases.getByRole("cell")).toHaveText(/^2\d\.\d of 30 s$/);
  await site.run("sleep 200");
  await expect(leases).toHaveCount(0);

  await site.goBackTo("answers the client: revision");
  await expect(leases).toContainText("<b>k");
  await expect(leases.getByRole("cell")).toHaveText(/^(29\.9|30\.0) of 30 s$/);
});

test("a watcher shows its position, moves to another member, and keeps out of the client's box", async ({
  site,
  page,
}) => {
  await site.open();
  // The watch takes whichever endpoint answers first, so m2 is paused while it connects.
  await site.run("sim elect m3; sim pause m2; etcdctl --endpoints=m1,m2 watch --prefix app/ & sleep 0.1");
  await site.run("sim resume m2; sleep 1; etcdctl put app/a 1; sleep 1");
  const row = page.getByRole("table", { name: "Watchers" }).getByRole("row", { name: /^app\/\*/ });
  await expect(row.locator("th, td")).toHaveText(["app/* on m1", "revision 3", "3, synced", "0 of 128"]);
  await expect(page.locator(".client")).toHaveText("app/a = 1✓ OK from m1");
  await site.run("sim crash m1; sleep 2");
  await expect(row).toContainText("on m2revision 3");
  await site.run("kill $!; sleep 40");
  await expect(row).toHaveCount(0);

  await site.goBackTo("moves to m2");
  await expect(row).toContainText("on m2revision 3");
});

test("a member's menu slows its watches, and the channel fills until it is mended", async ({ site, page }) => {
  await site.open();
  await site.run("sim cache --prefix app/ --endpoints=m1 --progress 5s; sleep 1");
  await site.button(/^m1:/).click();
  await page.getByRole("menuitem", { name: /^Slow its watches/ }).click();
  await site.run("for i in {1..140}; do etcdctl put app/a $i; done >/dev/null");
  const watchers = page.getByRole("table", { name: "Watchers" });
  await expect(watchers).toContainText("victim128 of 128, full");
  await expect(watchers).toContainText("Each response takes 1 s to send.");
  await site.run("sim watches m1 --restore; sleep 6");
  await expect(watchers).toContainText("revision 142142, synced0 of 128");
  await expect(watchers).toContainText("The last change given was 141. A progress notice promised all up to 141.");
});

test("a key's history has a compaction line, and outlives a restart", async ({ site, page }) => {
  await site.open();
  await site.run("etcdctl put a one; etcdctl del a; etcdctl put a two; etcdctl put b 1; etcdctl put a three; sleep 20");
  await site.run("etcdctl compact 5; sim crash m2; sim start m2; sleep 5");
  await site.button("a").click();
  const history = page.getByRole("table", { name: "History of a" });
  await expect(history.locator("tbody tr")).toHaveText([
    "6threethreethree",
    "Compacted at revision 5",
    "4twotwotwo",
    "3deleteddeleteddeleted",
    "2oneoneone",
  ]);
  await expect(history.locator("del")).toHaveText(["deleted", "deleted", "deleted", "one", "one", "one"]);

  await site.goBackTo("sends “compact");
  await expect(history.locator("tbody tr")).toHaveCount(4);
  await expect(history.locator("del")).toHaveCount(0);
});

test("a learner is named so, and its snapshot is seen for the whole of its way", async ({ site, page }) => {
  await site.open();
  await site.run("sim stop m1 m2 m3; sim start m1 m2 m3 --snapshot-install 60s; sleep 9; etcdctl put a 1");
  await site.run("etcdctl member add m4 --learner --peer-urls=http://127.0.0.1:42380");
  await site.run("sim start m4 --snapshot-install 60s; sleep 10");
  await expect(site.button(/^m4: learner/)).toBeVisible();
  await expect(page.locator(".messages .snapshot")).toHaveText(/^snapshot to \d+$/);
  await site.run("sleep 60");
  await expect(page.locator(".messages .snapshot")).toHaveCount(0);
});

test("make-mirror stands between its clusters", async ({ site, page }) => {
  await site.open();
  await site.run("sim cluster etcd b --members b1,b2,b3; etcdctl put a 1");
  await site.run("etcdctl make-mirror b1 & sleep 1; etcdctl put c 2; sleep 1");
  await expect(site.button("Replica of every key in b: revision 3, ✓ in sync")).toBeVisible();
  await expect(page.locator(".feed")).toHaveCount(1);
  await expect(page.locator(".caption")).toHaveText("make-mirror has copied up to revision 3.");
  await expect(site.inspector).not.toContainText(/checkpoint|index/i);
  await site.run("etcdctl --endpoints=b1 put own 1");
  await expect(site.button(/^Replica of every key in b: .* 1 key extra$/)).toBeVisible();
  await site.run("kill $!; etcdctl --endpoints=b1 del own; etcdctl put d 3");
  await expect(site.button(/^Replica of every key in b: stopped · .* 1 key behind$/)).toBeVisible();
});
