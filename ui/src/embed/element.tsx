import { signal } from "@preact/signals";
import type { Reading } from "../session/reading";
import { type Origin, RunWorkspace } from "../session/workspace";
import { fetchOk } from "../sources/bytes";
import { failureOf, type LazyEngine, reasonOf, Unavailable } from "../sources/engine";
import type { Library } from "../sources/library";
import { pressKey, workspaceKeys } from "../views/keys";
import { onEachFrame } from "../views/shared/frames";
import { mount } from "../views/shared/mount";
import type { RaftariumPlayerElement, RaftariumResult } from "./api";
import { codeIn, isOnDark, parsed, watchTheme } from "./host";
import { Embedded, type EmbeddedState } from "./layout";
import { type Emit, Showing } from "./showing";
import { laterStyles, styles } from "./styles";

const tag = "raftarium-player";

interface Services {
  engine: LazyEngine;
  library: Library;
  /** The views of the console when the attribute names none. */
  usualViews?: string;
}

export function definePlayer(services: Services): void {
  if (customElements.get(tag)) return;
  customElements.define(
    tag,
    class extends PlayerElement {
      constructor() {
        super(services);
      }
    },
  );
}

class PlayerElement extends HTMLElement implements RaftariumPlayerElement {
  static observedAttributes = ["scenario", "src", "views", "theme", "step", "autoplay"];

  readonly #services: Services;
  readonly #root: ShadowRoot;
  readonly #state: EmbeddedState = {
    workspace: signal(undefined),
    problem: signal(undefined),
    views: signal(null),
    usualViews: "story topology logs terminal inspector timeline",
    dark: signal(false),
    restart: () => void this.reset().catch(() => undefined),
  };
  /** While it is in a document. */
  #life?: AbortController;
  #opened?: Promise<Showing>;
  #showing?: Showing;
  /** Ends the wait for it to come on screen. */
  #wake = (): void => undefined;
  #woken = new Promise<void>((wake) => (this.#wake = wake));

  constructor(services: Services) {
    super();
    this.#services = services;
    if (services.usualViews) this.#state.usualViews = services.usualViews;
    this.#root = this.attachShadow({ mode: "open" });
    this.#root.adoptedStyleSheets = [laterStyles, styles];
    this.#root.addEventListener("keydown", (event) => this.#onKey(event as KeyboardEvent));
    this.#root.addEventListener("click", (event) => this.#onClick(event));
    for (const name of ["pointerdown", "keydown"]) this.#root.addEventListener(name, () => this.#stopRunning());
  }

  connectedCallback(): void {
    if (this.#life) return;
    // A step that was set before the element was defined hides the accessor.
    if (Object.hasOwn(this, "step")) {
      const { step } = this;
      Reflect.deleteProperty(this, "step");
      this.step = step;
    }
    this.#life = new AbortController();
    const { signal: ended } = this.#life;
    ended.addEventListener("abort", this.#services.engine.retain());
    mount(<Embedded state={this.#state} />, this.#root);
    this.#followTheme();
    watchTheme(() => this.#followTheme(), ended);
    this.#animateOnScreen(ended);
    this.#open();
  }

  disconnectedCallback(): void {
    // A move within the page is a removal and an insertion.
    queueMicrotask(() => {
      if (this.isConnected) return;
      this.#show(undefined);
      this.#life?.abort();
      this.#life = this.#opened = undefined;
      mount(null, this.#root);
    });
  }

  attributeChangedCallback(name: string, before: string | null, value: string | null): void {
    if (name === "views") this.#state.views.value = value;
    if (!this.#life || value === before) return;
    if (name === "theme") this.#followTheme();
    else if (name === "scenario" || name === "src") this.#open();
    else if (name === "step" && value !== null) this.step = Number(value);
    else if (name === "autoplay") (value === null ? this.pause() : this.play()).catch(() => undefined);
  }

  get ready(): Promise<void> {
    return this.#whenOpen().then(() => undefined);
  }

  get step(): number {
    return this.#showing?.reading.current.value ?? 0;
  }

  set step(step: number) {
    if (!this.#life) this.setAttribute("step", String(step));
    else this.goTo(Number(step)).catch((error: unknown) => this.#complain(reasonOf(error)));
  }

  get steps(): string[] {
    return this.#showing?.titles ?? [];
  }

  get time(): number {
    return Math.floor(this.#showing?.workspace.player.cursor.value ?? 0) / 1_000_000;
  }

  async play(): Promise<void> {
    (await this.#whenOpen()).play();
  }

  async pause(): Promise<void> {
    (await this.#takeOver()).workspace.player.setPlaying(false);
  }

  async next(): Promise<void> {
    await (await this.#takeOver()).reading.turn(1);
  }

  async back(): Promise<void> {
    await (await this.#takeOver()).reading.turn(-1);
  }

  async goTo(step: number): Promise<void> {
    await (await this.#takeOver()).goTo(step);
  }

  async seek(seconds: number): Promise<void> {
    await (await this.#takeOver()).seek(seconds);
  }

  async run(command: string): Promise<RaftariumResult> {
    const showing = await this.#takeOver();
    const result = await showing.run(String(command));
    return this.#answered(showing === this.#showing ? result : undefined);
  }

  async digest(): Promise<string> {
    return this.#answered((await (await this.#whenOpen()).workspace.player.simulation.ask({ op: "digest" }))?.digest);
  }

  async reset(): Promise<void> {
    if (this.#life) this.#open();
    await this.ready;
  }

  #answered<Answer>(answer: Answer | undefined): Answer {
    if (answer === undefined) throw new Error(this.#state.problem.value ?? "It was cancelled.");
    return answer;
  }

  #whenOpen(): Promise<Showing> {
    this.#wake();
    return this.#opened ?? Promise.reject(new Error("The player is not in a document."));
  }

  async #takeOver(): Promise<Showing> {
    const showing = await this.#whenOpen();
    this.#stopRunning();
    return showing;
  }

  #stopRunning(): void {
    if (this.#showing) this.#showing.running.value = false;
  }

  #open(): void {
    const opened: Promise<Showing> = this.#find().then(async (origin) => {
      if (this.#opened !== opened) return this.#whenOpen();
      const workspace = new RunWorkspace(this.#services.engine.ask, (message) => this.#complain(message), origin);
      const showing = new Showing(workspace, workspace.reading as Reading, this.#emit);
      this.#show(showing);
      const clear = (): void => {
        if (this.#showing === showing) this.#state.problem.value = undefined;
      };
      // Once the run moves on, whatever stopped it is past.
      workspace.player.end.subscribe(() => {
        if (this.#state.problem.peek() !== workspace.player.simulation.recovery.news) clear();
      });
      // News of a restored run stays until the next input, since that run may move on at once.
      workspace.player.inputs.subscribe(clear);
      await showing.goTo(0);
      try {
        // A block of commands has been read as a whole, so it comes to life as a whole.
        const whole = origin.story?.steps.length === 1 && !this.hasAttribute("autoplay");
        await showing.goTo(Number(this.getAttribute("step") ?? (whole ? showing.reading.last : 0)));
      } catch (error) {
        if (this.#opened === opened) this.#complain(reasonOf(error));
      }
      if (this.#opened !== opened) return this.#whenOpen();
      showing.running.value = this.hasAttribute("autoplay");
      this.#emit("raftarium-ready", { title: showing.reading.story.title });
      return showing;
    });
    this.#opened = opened;
    opened.catch((error: unknown) => {
      if (this.#opened !== opened) return;
      this.#show(undefined);
      this.#complain(error instanceof Unavailable ? failureOf(error, false) : reasonOf(error));
    });
  }

  async #find(): Promise<Origin> {
    const { engine, library } = this.#services;
    await parsed();
    const [name, src] = [this.getAttribute("scenario"), this.getAttribute("src")];
    if (name) {
      const recording = await library.recording(name);
      return { story: recording.data.story, recording };
    }
    const url = src ? new URL(src, document.baseURI) : undefined;
    const content = url ? await (await fetchOk(url.href)).blob() : new Blob([codeIn(this)]);
    if (!url && codeIn(this).trim() === "") throw new Error("This player has no scenario, src or code block.");
    // Only a file needs this code, which is 3 KB gzip.
    const { nameFor, readOrigin } = await import("../session/files");
    const file = url?.pathname.replace(/.*\//, "") || nameFor(await content.text(), "example");
    // Anything but a recording needs the engine, which is not loaded for a player that nobody sees.
    if (!/\.json(\.gz)?$/i.test(file)) await this.#woken;
    return readOrigin(engine.ask, file, content);
  }

  #show(showing: Showing | undefined): void {
    this.#showing?.workspace.player.close();
    this.#showing = showing;
    this.#state.workspace.value = showing?.workspace;
    this.#state.problem.value = undefined;
  }

  #complain(message: string): void {
    if (this.#showing?.workspace.player.simulation.recovery.halted) this.#stopRunning();
    this.#state.problem.value = message;
    this.#emit("raftarium-error", { message });
  }

  readonly #emit: Emit = (name, detail) => {
    this.dispatchEvent(new CustomEvent(name, { detail, bubbles: true, composed: true }));
  };

  #followTheme(): void {
    const theme = this.getAttribute("theme");
    this.#state.dark.value = theme === "dark" || (theme !== "light" && isOnDark(this));
  }

  #animateOnScreen(ended: AbortSignal): void {
    let stopFrames: (() => void) | undefined;
    const observer = new IntersectionObserver((entries) => {
      stopFrames?.();
      if (!entries.at(-1)?.isIntersecting) return;
      this.#wake();
      stopFrames = onEachFrame((elapsed) => this.#showing?.frame(elapsed));
    });
    observer.observe(this);
    ended.addEventListener("abort", () => {
      observer.disconnect();
      stopFrames?.();
    });
  }

  /** The page's own shortcuts cannot tell that a field in here has the focus, so they must not hear what is typed. */
  #onKey(event: KeyboardEvent): void {
    const workspace = this.#showing?.workspace;
    if (workspace) pressKey(event, workspaceKeys, workspace);
    if (event.defaultPrevented || event.key.length === 1 || event.key.startsWith("Arrow")) event.stopPropagation();
  }

  /** A story's link to another opens it here, and leaves the page's address alone. */
  #onClick(event: Event): void {
    const name = (event.target as Element).closest(".prose a[href^='#']")?.getAttribute("href")?.slice(1);
    if (name === undefined || !this.#services.library.has(name)) return;
    event.preventDefault();
    this.removeAttribute("step");
    this.setAttribute("scenario", name);
  }
}
