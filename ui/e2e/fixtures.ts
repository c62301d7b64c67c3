import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { fileURLToPath } from "node:url";
import AxeBuilder from "@axe-core/playwright";
import { test as base, expect, type Page } from "@playwright/test";

export const inRepository = (path: string) => fileURLToPath(new URL(`../../${path}`, import.meta.url));
const binary = inRepository("bin/raftarium");

/** Runs the native binary. It throws unless the status is 0. */
export const raftarium = (...args: string[]) => execFileSync(binary, args, { encoding: "utf8" }).trim();

/** The names in the catalogue whose files are in a folder of scenarios/. */
export const namesIn = (folder: string) =>
  readdirSync(inRepository(`scenarios/${folder}`)).map((file) => file.replace(/\.md$/, ""));

/** All that a page's origin has stored, in every kind of storage, as one text. */
export const stored = (page: Page) =>
  page.evaluate(async () => {
    const settled = (request) => new Promise((done) => (request.onsuccess = () => done(request.result)));
    const records = [];
    for (const { name } of await indexedDB.databases()) {
      const database = await settled(indexedDB.open(name));
      for (const store of database.objectStoreNames)
        records.push(await settled(database.transaction(store).objectStore(store).getAll()));
      database.close();
    }
    return JSON.stringify([{ ...sessionStorage }, { ...localStorage }, records, history.state]);
  });

export function drive(page: Page, url: string) {
  const input = page.getByRole("textbox", { name: "Terminal" });
  const log = page.getByRole("log");
  const idle = () => expect(page.locator(".prompt .sign")).toHaveText("$ ");
  const enter = async (text: string) => {
    await input.fill(text);
    await input.press("Enter");
  };
  return {
    input,
    log,
    idle,
    enter,
    inspector: page.getByRole("region", { name: "Inspector" }),
    button: (name: string | RegExp) => page.getByRole("button", { name, exact: true }),
    async open(name = "") {
      await page.goto(`${url}${name && `#${name}`}`);
      await idle();
    },
    /** Types a command, waits for its end, and returns what it printed. */
    async run(command: string) {
      const commands = log.locator(".command");
      const before = await commands.count();
      await enter(command);
      await expect(commands).toHaveCount(before + 1);
      await idle();
      return (await log.locator(".command:last-of-type ~ span").allTextContents()).join("");
    },
    /** Presses a button of the More menu. */
    async menu(name: string) {
      await page.getByRole("button", { name: "More", exact: true }).click();
      await page.locator(".menu").getByRole("button", { name, exact: true }).click();
    },
    /** Holds the engine's download until the function returned is called. */
    async holdEngine() {
      let release: () => void;
      const released = new Promise<void>((resolve) => (release = resolve));
      await page.context().route(/\.wasm$/, (route) => released.then(() => route.continue()));
      return release;
    },
    /** Opens another story without loading the engine again. */
    async turnTo(name: string) {
      await page.evaluate((fragment) => (location.hash = fragment), name);
      await expect(page.getByLabel("Scenario")).toHaveValue(name.replace(/^compare=|\.fixed$/, ""));
    },
    /** Goes back to the last event that has some words in its sentence. */
    async goBackTo(words: string) {
      await page.getByRole("tab", { name: "Events" }).click();
      await page.getByLabel("Find in events").fill(words);
      await page.locator(".dock [data-item]").last().click();
    },
    async expectAccessible() {
      const { violations } = await new AxeBuilder({ page }).analyze();
      expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html} ${nodes[0].failureSummary}`)).toEqual([]);
    },
    choose: (name: string, content: string | Buffer) =>
      page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/plain", buffer: Buffer.from(content) }),
  };
}

interface Fixtures {
  /** The layout in which stories open. Most tests are of the console's views, so they need not ask for it. */
  layout: "console" | "story";
  url: string;
  site: ReturnType<typeof drive>;
}

export const test = base.extend<Fixtures, { served: string }>({
  layout: ["console", { option: true }],
  url: ({ served, layout }, use) => use(layout === "console" ? `${served}?layout=console` : served),
  served: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const server = spawn(binary, ["serve", "--listen", "127.0.0.1:0"]);
      const [printed] = await once(server.stdout, "data");
      await use(String(printed).match(/http\S+/)[0]);
      server.kill();
    },
    { scope: "worker" },
  ],
  // Every test also holds that the page throws nothing and asks no other host for anything.
  site: async ({ page, served, url }, use) => {
    const problems: string[] = [];
    page.on("pageerror", (error) => problems.push(error.message));
    await page.route(
      (target) => !target.href.startsWith(served),
      (route) => {
        problems.push(`requested ${route.request().url()}`);
        return route.abort();
      },
    );
    await use(drive(page, url));
    expect(problems).toEqual([]);
  },
});

export { expect };
