import { inflateSync } from "node:zlib";
import { expect, stored, test } from "./fixtures";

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

test("no link or storage holds a typed password, and whoever reopens the run is told its stand-in", async ({
  page,
  site,
}) => {
  const hint = 'A saved run keeps no password that was typed at a prompt, so that of root is "password" here.';
  const logIn = async (password: string) => {
    await site.enter("etcdctl --user root put a 1");
    await expect(site.input).toHaveClass("secret");
    await site.enter(password);
    await site.idle();
  };
  await site.open();
  await site.enter("etcdctl user add root");
  await expect(site.log).toContainText("Password of root:");
  await site.enter("s3cret@home$");
  await expect(site.log).toContainText("again for confirmation:");
  await site.enter("s3cret@home$");
  await site.idle();
  await site.enter("etcdctl user add dev\ns3cret-dev\ns3cret-dev\netcdctl auth enable");
  await expect(site.log).toContainText("Authentication Enabled");
  await site.idle();
  await logIn("s3cret@home$");
  await expect(site.log).toContainText(/Password:\s+OK/);
  await site.enter("etcdctl --user root get a");
  await expect(site.input).toHaveClass("secret");
  await site.input.fill("s3cret@ho");
  await site.button("Ctrl-C").click();
  await site.idle();
  await expect(site.input).toHaveValue("");
  await site.enter("sleep 1000; etcdctl --user root get a");
  await site.enter("s3cret-ahead");
  await expect(page.locator(".queued")).toBeVisible();
  await site.input.fill("s3cret-unsent");
  expect(await stored(page)).not.toContain("s3cret");
  await site.input.press("Control+c");
  await site.idle();
  const output = async () => (await site.log.locator("> span").allTextContents()).join("");
  const printed = await output();

  await site.button("Share").click();
  const field = page.getByRole("textbox", { name: "Link" });
  await expect(field).toHaveValue(/#run=/);
  await expect(page.getByRole("dialog")).toContainText("A stand-in takes its place");
  const link = await field.inputValue();
  const shared = inflateSync(Buffer.from(link.replace(/.*#run=1\./, ""), "base64url")).toString();
  expect(shared).toContain("etcdctl user add dev\\npassword2\\npassword2");
  expect(shared).not.toContain("s3cret");

  for (const reopen of [() => page.reload(), () => page.goto("about:blank").then(() => page.goto(link))]) {
    await reopen();
    await expect.poll(output, { timeout: 30_000 }).toBe(printed);
    await expect(page.getByText("This replay differs")).toHaveCount(0);
    await logIn("s3cret@home$");
    await expect(site.log.getByRole("note").nth(-2)).toContainText(hint);
    await expect(site.log.getByRole("note").last()).toContainText('so here it is "password"');
    await logIn("password");
    await expect(site.log).toContainText(/Password:\s+OK\s*$/);
    const storage = await stored(page);
    expect(storage).toContain("etcdctl auth enable");
    expect(storage).not.toContain("s3cret");
  }
});
