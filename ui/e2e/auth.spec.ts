import { expect, test } from "./fixtures";

test("the page says who asked and why it was denied, and shows no password that was typed", async ({ page, site }) => {
  await site.open();
  await site.enter("etcdctl user add dev");
  await expect(site.log).toContainText("Password of dev:");
  await site.enter("s3cret");
  await expect(site.log).toContainText("again for confirmation:");
  await site.enter("s3cret");
  await expect(site.log).toContainText("User dev created");
  await expect(site.log).not.toContainText("s3cret");
  await site.idle();
  await site.run("etcdctl user add root:toor; etcdctl auth enable");

  await site.run("etcdctl --user dev:s3cret put cfg/size 4");
  await expect(site.log).toContainText("Denied: dev has no role that may write cfg/size.");
  await expect(site.inspector).toContainText("Asked by the user dev.");
  await expect(site.inspector).toContainText("✕ Denied: dev has no role that may write cfg/size");
  await expect(site.inspector).toContainText("as it applies the entry");
  await site.expectAccessible();

  await site.run("etcdctl --user dev:s3cret get cfg/size");
  await expect(site.inspector).toContainText("✕ Denied: dev has no role that may read cfg/size");
  await expect(site.inspector).toContainText("m1 checked this request by itself");
  await expect(page.getByRole("img", { name: /etcdctl, as dev, sent “get cfg\/size”/ })).toBeVisible();
});
