// Acting in the past: each story is played to its end, and a command is typed one event before that.
import { ms, report, stories, withPage } from "./site.mjs";

export async function acting(site) {
  await withPage(site, async ({ page, run }) => {
    await run("true"); // loads the engine
    const times = [];
    for (const name of stories()) {
      await page.evaluate((fragment) => (location.hash = fragment), name);
      await page.waitForFunction(
        (text) => document.querySelector("[aria-label=Scenario]").value === text,
        name.replace(/\.fixed$/, ""),
      );
      await page.locator("select.branches").waitFor({ state: "detached" });
      await page.locator(".prompt .sign").waitFor();
      const skip = page.getByRole("button", { name: "Run all" });
      if (await skip.isVisible()) {
        await skip.click();
        await page.locator(".digest code").waitFor();
      }
      await page.getByRole("button", { name: "Step back" }).click();
      await page.getByRole("tab", { name: "Terminal" }).click();
      const input = page.getByRole("textbox", { name: "Terminal" });
      await input.fill("echo in the past");
      times.push([name, await input.evaluate(timeBranch)]);
    }
    times.sort((a, b) => b[1] - a[1]);
    report(`Acting in the past, slowest of ${times.length} stories`, ms(times[0][1]), "under 1000 ms");
    for (const [name, time] of times.slice(0, 3)) report(`  ${name}`, ms(time));
  });
}

/** From Enter until the page shows the new branch. */
function timeBranch(input) {
  const start = performance.now();
  input.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true, cancelable: true }));
  return new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      if (!document.querySelector("select.branches")) return;
      observer.disconnect();
      resolve(performance.now() - start);
    }).observe(document.body, { childList: true, subtree: true });
  });
}
