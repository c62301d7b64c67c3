// Walks every step of every story, on three screens, and holds that a reader can see what each step is about.
//
//   npx playwright test walk -g "walk: election$"        one story
//   SHOTS=/tmp/shots npx playwright test walk -g …       also saves each screen, as STORY-STEP-SCREEN.png
//   SCREENS=phone,laptop npx playwright test walk -g …   only these screens
import { readFileSync } from "node:fs";
import type { Page } from "@playwright/test";
import { expect, inRepository, namesIn, test } from "./fixtures";
import { faultsOnScreen } from "./legibility";

test.use({ layout: "story", contextOptions: { reducedMotion: "reduce" } });

const allScreens = [
  { name: "laptop", width: 1366, height: 650 },
  { name: "phone", width: 390, height: 750 },
  { name: "present", width: 1920, height: 1080 },
];
const screens = allScreens.filter(({ name }) => process.env.SCREENS?.split(",").includes(name) ?? true);

/** The steps that a reader is shown, read from the file and not by the page's own code. A drill's goals are none. */
function stepsIn(source: string) {
  const steps = source.split(/^## /m).map((text, number) => ({
    number,
    subject:
      /<!-- subject:(.*)-->/
        .exec(text)?.[1]
        .split(",")
        .map((item) => item.trim()) ?? [],
    asks: /^- \[x\]/m.test(text),
    isSolution: text.includes("<!-- solution -->"),
  }));
  const isDrill = source.includes("<!-- goal -->");
  return isDrill ? steps.filter(({ number, isSolution }) => number === 0 || isSolution) : steps;
}

/** A press that does not wait for the page to stand still, which would triple the time of a walk. */
const press = (page: Page, selector: string) => page.locator(selector).dispatchEvent("click");

/** Waits until a step is on show at its end, with every lazy part fetched and laid out. */
async function arriveAt(page: Page, step: number) {
  const arrived = `body:not(:has([data-fetching], .replay)) .story-layout[data-step="${step}"][data-played="true"]`;
  await page.waitForFunction((selector) => document.querySelector(selector), arrived);
  // A view measures its box in one frame, and is drawn to fit it in the next.
  await page.evaluate(async () => {
    for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
  });
}

async function playSolution(page: Page) {
  const play = page.getByRole("button", { name: "Play the solution" });
  while ((await play.count()) === 0) await page.getByRole("button", { name: /^Hint|^Show the solution/ }).click();
  // Choosing a step that is under way goes to its end.
  await play.dispatchEvent("click");
  await play.dispatchEvent("click");
}

async function walk(page: Page, steps, look: (place: string, subject: string[]) => Promise<void>) {
  for (const { number, subject, asks, isSolution } of steps) {
    const segment = `.step-bar button:nth-child(${number})`;
    if (isSolution) await playSolution(page);
    else if (number > 0) {
      await press(page, segment);
      if (asks) {
        await arriveAt(page, number);
        await look(`${number}-question`, []);
        await press(page, ".question button:first-of-type");
      }
      await press(page, segment);
    }
    await arriveAt(page, number);
    await look(String(number), subject);
  }
}

for (const folder of ["lessons", "incidents"]) {
  for (const name of namesIn(folder)) {
    test(`walk: ${name}`, async ({ site, page, url }) => {
      const steps = stepsIn(readFileSync(inRepository(`scenarios/${folder}/${name}.md`), "utf8"));
      const faults: string[] = [];
      // The glossary comes last, and its terms are part of what is checked.
      await page.goto(`${url}#${name}`, { waitUntil: "networkidle" });
      for (const [index, screen] of screens.entries()) {
        await page.setViewportSize(screen);
        if (screen.name === "present") await site.button("Present").click();
        if (index > 0) await startOver(page, name);
        await walk(page, steps, async (place, subject) => {
          const found = await page.evaluate(faultsOnScreen, subject);
          faults.push(...found.map((fault) => `${name} step ${place}, ${screen.name}: ${fault}`));
          if (process.env.SHOTS) {
            await page.screenshot({ path: `${process.env.SHOTS}/${name}-${place}-${screen.name}.png` });
          }
        });
      }
      expect(faults).toEqual([]);
    });
  }
}

/** Opens the story afresh, with its questions unanswered, without loading the page again. */
async function startOver(page: Page, name: string) {
  await page.evaluate(() => (location.hash = ""));
  await page.locator(".story-layout").waitFor({ state: "detached" });
  await page.evaluate((fragment) => (location.hash = fragment), name);
}

test("each check of the walk can fail", async ({ page }) => {
  const box = "height: 20px; width: 60px; overflow: hidden; white-space: nowrap";
  const svg = (content: string, viewBox = "0 0 200 40") =>
    `<svg width="200" height="40" viewBox="${viewBox}" data-subject="m1">${content}</svg>`;
  const m1 = '<p data-subject="m1">m1</p>';
  const cases = {
    [m1]: [],
    "<p>m1</p>": ["the subject “m1” is not drawn"],
    '<p data-subject="m1" hidden>m1</p>': ["the subject “m1” is not drawn"],
    '<hr data-subject="m1" style="margin-top: 2000px; height: 9px">': ["the subject “m1” is out of sight"],
    [`<div role="log" style="${box}; overflow: auto"><br><br>${m1}</div>`]: ["the subject “m1” is out of sight"],
    [`${m1}<p style="${box}; text-overflow: ellipsis">put owner ann</p>`]: ["“put owner ann” is cut"],
    [`${m1}<p style="${box}; overflow: auto">one<br>two</p>`]: ["“two” is cut"],
    [`${m1}<p style="margin-top: 2000px">Next</p>`]: ["“Next” is cut"],
    [svg('<text x="180" y="20">follower</text>')]: ["“follower” is cut"],
    [`${m1}<p style="margin-top: -30px">m2</p>`]: ["“m1” overlaps “m2”"],
    [svg('<text y="20">term 3</text><text x="20" y="24">leader</text>')]: ["“term 3” overlaps “leader”"],
    [`${m1}<p style="font-size: 11.5px">legend</p>`]: ["“legend” is 11.5 px"],
    [svg('<text y="30">scaled</text>', "0 0 400 80")]: ["“scaled” is 8.0 px"],
  };
  for (const [html, expected] of Object.entries(cases)) {
    await page.setContent(`<!doctype html><body style="font: 16px sans-serif">${html}`);
    expect(await page.evaluate(faultsOnScreen, ["m1"]), html).toEqual(expected);
  }
});
