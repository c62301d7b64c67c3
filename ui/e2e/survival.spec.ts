import { expect, test } from "./fixtures";
import { test as hosted, subPath } from "./hosts";

/** Makes every worker's engine overflow the stack when it is given the word "poison". */
async function poisonWorkers(page) {
  await page.context().route(/\/worker[^/]*\.js$/, async (route) => {
    const trap = `{
      let real;
      const deeper = () => deeper() + 1;
      const poisoned = (request, ...rest) => (request.includes("poison") ? deeper() : real(request, ...rest));
      Object.defineProperty(self, "raftarium", { get: () => poisoned, set: (value) => (real = value) });
    }`;
    await route.fulfill({ contentType: "text/javascript", body: trap + (await (await route.fetch()).text()) });
  });
}

test("a run outlives its worker, and a command that kills it is left out", async ({ site, page }) => {
  await site.open();
  await site.run("etcdctl put k kept");
  await site.run("echo poison");
  await page.workers()[0].evaluate(() => self.close());
  await expect(page.getByRole("alert")).toContainText("The run has been restored", { timeout: 30_000 });
  expect(await site.run("etcdctl get k")).toBe("k\nkept\n");

  await poisonWorkers(page);
  await page.reload();
  await expect(page.getByRole("alert")).toContainText(/stopped twice .* on “echo poison”/, { timeout: 30_000 });
  await site.enter("echo more poison");
  await expect(page.getByRole("alert")).toContainText("on “echo more poison”", { timeout: 30_000 });
  expect(await site.run("etcdctl get k")).toBe("k\nkept\n");
});

test("a run whose replay crashed the tab is not opened, and can be tried again", async ({ site, page }) => {
  await site.open();
  await site.run("etcdctl put k kept");
  // A crash leaves the mark that a replay sets, since no event tells of it.
  await page.evaluate(() => sessionStorage.setItem("raftarium.replaying", "true"));
  await page.reload();
  await expect(page.getByRole("alert")).toContainText("crashed while it was replaying");
  await expect(site.log).not.toContainText("kept");
  await site.button("Try it again").click();
  await expect(site.log).toContainText("kept");
  await page.reload();
  await expect(site.log).toContainText("kept");
});

test("a failed download is tried once, and Ctrl-C stops what never ends", async ({ site, page }) => {
  await site.open();
  let downloads = 0;
  await page.context().route(/\.wasm$/, (route) => {
    downloads++;
    return route.fulfill({ status: 503 });
  });
  await site.input.fill("sleep 999999999");
  await expect.poll(() => downloads).toBe(1);
  await expect.poll(() => page.workers().length).toBe(0);
  await site.input.press("Enter");
  await expect(page.getByRole("alert")).toContainText("HTTP 503");
  // One when the reader began to type, and one for the command.
  expect(downloads).toBe(2);
  await page.context().unroute(/\.wasm$/);
  await site.button("Try again").click();
  await site.button("Ctrl-C").click();
  await site.idle();
  await site.enter("while true; do echo y; sleep 0.01; done");
  await expect(site.log).toContainText("y\ny\n");
  await site.input.press("Control+c");
  await site.idle();
});

test("the engine's script is fetched again after a failure, and Tab then completes", async ({ site, page }) => {
  await site.open();
  const later = /\/live-engine-[^/]*\.js/;
  await page.context().route(later, (route) => route.abort());
  await site.input.fill("etcdc");
  await site.input.press("Tab");
  await site.enter("echo hello");
  await expect(page.getByRole("alert")).toContainText("The engine could not start");
  await page.context().unroute(later);
  await site.button("Try again").click();
  await expect(site.log).toContainText("hello\nhello");
  await site.input.fill("etcdc");
  await site.input.press("Tab");
  await expect(site.input).toHaveValue("etcdctl ");
});

hosted("players that share a worker each get their run back", async ({ host, page }) => {
  const docs = await host({});
  const tag = '<raftarium-player scenario="election" step="1"></raftarium-player>';
  await poisonWorkers(page);
  await page.goto(docs.add("/two.html", `<script src="${subPath}embed.js"></script>${tag}${tag}`));
  const [first, second] = await page.locator("raftarium-player").all();
  await first.evaluate((player) => player.run("x=one"));
  await second.evaluate((player) => player.run("x=two"));
  await first.evaluate((player) => player.run("echo poison").catch(() => undefined));
  await expect(first.getByRole("alert")).toContainText("on “echo poison”");
  const state = async (player) => [(await player.run("echo $x")).output, player.step];
  expect([await first.evaluate(state), await second.evaluate(state)]).toEqual([
    ["one\n", 1],
    ["two\n", 1],
  ]);
});

test("Back returns to the step at which a lesson was left", async ({ site, page }) => {
  await site.open("election");
  await site.button("Run all").click();
  const step = page.locator("[aria-current=step]");
  await expect(site.button("Run all")).toBeHidden();
  const left = await step.first().innerText();
  await site.turnTo("quorum");
  await page.goBack();
  await expect(step.first()).toHaveText(left, { useInnerText: true });
});
