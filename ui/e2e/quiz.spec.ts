import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, raftarium, stored, test } from "./fixtures";

// The first question waits for the engine, and for a few dozen replays.
const patience = { timeout: 60_000 };
test.slow();

function quizOn(page: Page) {
  const panel = page.getByRole("region", { name: "Quiz" });
  return {
    panel,
    options: panel.getByRole("group").first().getByRole("button"),
    button: (name: string | RegExp) => panel.getByRole("button", { name, exact: true }),
    asks: (number: number) => expect(panel.getByRole("heading")).toContainText(`Question ${number} of`, patience),
  };
}

test("a quiz plays its answer on a copy, and gives the run back as it was", async ({ page, site }) => {
  const quiz = quizOn(page);
  await site.open();
  await site.run("sim elect m1; etcdctl put owner ann; sleep 0.1; sim isolate m3");
  await site.button(/Pause/).click();
  const [terminal, address] = [await site.log.textContent(), page.url()];

  await site.button("Quiz me").click();
  await quiz.asks(1);
  await expect(quiz.panel.getByRole("heading")).toBeFocused();
  await expect(quiz.panel).toContainText("reads owner from m3, which may answer from its own copy");
  await expect(site.log).not.toContainText("--consistency=s");
  await site.expectAccessible();

  await page.keyboard.press("1");
  await expect(quiz.options.nth(0)).toContainText("✕");
  await expect(quiz.options.nth(1)).toHaveAccessibleName(/A stale answer.*the right answer/);
  await expect(quiz.panel).toContainText(/Not so\. .* The read returned ann\./);
  await expect(site.log).toContainText(/--endpoints=m3 get --consistency=s owner\s*owner\s*ann/, patience);
  await site.expectAccessible();

  await page.keyboard.press("n");
  await quiz.asks(2);
  await expect(site.log).not.toContainText("--consistency=s");
  await quiz.button("Back to my run").click();
  await expect(site.button("Quiz me")).toBeFocused();
  await expect(site.log).toHaveText(terminal);
  expect(page.url()).toBe(address);
  expect(await stored(page)).not.toContain("--consistency=s");
});

test("a quiz in a story stores nothing, unless the reader gives its copy a command", async ({ page, site }) => {
  const quiz = quizOn(page);
  await site.open("partitioned-leader");
  // The engine is held back, as on a slow connection.
  let release: () => void;
  const held = new Promise<void>((resolve) => (release = resolve));
  await page.context().route(/\.wasm/, (route) => held.then(() => route.continue()));
  await site.button("Quiz me").click();
  await expect(quiz.panel.getByRole("progressbar")).toBeVisible();
  release();
  await quiz.asks(1);
  const setUp = await site.log.textContent();
  await quiz.button("Reveal").click();
  await expect(site.log).not.toHaveText(setUp);
  await quiz.button("Next →").click();
  await quiz.asks(2);
  await expect(site.log).toHaveText(setUp);
  expect(await stored(page)).not.toContain("interrupt");

  await site.run("etcdctl put mine 1");
  await expect(quiz.panel).toContainText("Your version is in My runs.");
  await quiz.button("Reveal").click();
  await expect(site.log).not.toContainText("put mine");
  await quiz.button("Back to my run").click();
  expect(page.url()).toMatch(/#partitioned-leader$/);
  await expect.poll(() => stored(page)).toContain("put mine");
});

test("a run with no cluster has no questions, and says so", async ({ page, site }) => {
  await site.open();
  await site.choose("empty.t", "$ echo hello\nhello\n");
  await expect(page.getByLabel("Scenario")).toContainText("empty.t", patience);
  await site.button("Quiz me").click();
  await expect(quizOn(page).panel.getByRole("alert")).toContainText("there is no cluster to ask about", patience);
});

test("an exercise is scored, outlasts a reload, and has answers that the binary checks", async ({ page, site }) => {
  const quiz = quizOn(page);
  await page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
  await site.open();
  await site.menu("New exercise");
  await quiz.asks(1);
  const link = page.url();
  expect(link).toMatch(/#quiz=\d+$/);
  await quiz.panel.getByText("For a class").click();
  await quiz.button("Copy the link").click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe(link);
  const [download] = await Promise.all([page.waitForEvent("download"), quiz.button("Download the answers").click()]);
  const file = test.info().outputPath(download.suggestedFilename());
  await download.saveAs(file);
  expect(raftarium("run", file)).toContain("ok");

  const lists = readFileSync(file, "utf8").match(/(^- \[.\] .*\n)+/gm);
  const answers = lists.map((list) => list.split("\n").findIndex((line) => line.startsWith("- [x]")));
  for (const [number, answer] of answers.entries()) {
    await quiz.asks(number + 1);
    // The first is answered wrongly.
    await quiz.options.nth(number === 0 ? Number(answer === 0) : answer).click();
    await expect(quiz.panel).toContainText(number === 0 ? "Not so." : "Right.");
    if (number === 1) await page.reload();
    else await quiz.button(/Next →|My score →/).click();
  }
  await expect(quiz.panel).toContainText("4 of 5 right");
  await site.expectAccessible();
  expect(page.url()).toBe(link);
  expect(await stored(page)).not.toContain("sim seed");
});

test("a bad seed is named", async ({ page, url }) => {
  await page.goto(`${url}#quiz=<b>twelve`);
  await expect(page.getByRole("alert")).toContainText(
    'This exercise cannot be opened: its seed must be a whole number from 0 to 999999999, not "<b>twelve".',
    patience,
  );
});

test.describe("in the story layout", () => {
  test.use({ layout: "story" });

  test("a lesson is quizzed at its step, and goes on from there", async ({ page, url }) => {
    const quiz = quizOn(page);
    await page.goto(`${url}#partitioned-leader`);
    await page.getByRole("button", { name: "Step 1", exact: true }).click();
    await expect(page.locator(".story-layout")).toHaveAttribute("data-played", "true", patience);
    await page.getByRole("button", { name: "Quiz me" }).click();
    await quiz.asks(1);
    await expect(quiz.panel).toContainText("The network is split into (m3, m4, m5) and (m1, m2).");
    await quiz.button("Reveal").click();
    await page.getByRole("button", { name: "Open the console" }).click();
    await expect(page.getByRole("log")).toContainText(await quiz.panel.locator("pre code").first().innerText());
    await page.getByRole("button", { name: "Close the console" }).click();
    await quiz.button("Back to my run").click();
    await expect(page.getByText(/^Step 1 of/)).toBeVisible();
    expect(page.url()).toMatch(/#partitioned-leader$/);
  });

  for (const viewport of [
    { width: 1366, height: 650 },
    { width: 390, height: 750 },
  ]) {
    test(`at ${viewport.width} px, options and verdicts are in sight, with the picture`, async ({
      page,
      site,
      url,
    }) => {
      const quiz = quizOn(page);
      await page.setViewportSize(viewport);
      await page.goto(`${url}#quiz=2`);
      for (let number = 1; number <= 5; number++) {
        await quiz.asks(number);
        for (const option of await quiz.options.all()) await expect(option).toBeInViewport({ ratio: 0.9 });
        await quiz.options.first().click();
        await expect(quiz.panel.getByText(/^(Right|Not so)\.$/)).toBeInViewport();
        await expect(page.locator(".topology")).toBeInViewport({ ratio: 0.9 });
        if (number === 1) await site.expectAccessible();
        await quiz.button(/Next →|My score →/).click();
      }
      expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(viewport.width);
    });
  }
});
