import { readFileSync } from "node:fs";
import { deflateSync, gunzipSync, gzipSync } from "node:zlib";
import { expect, test, vi } from "vitest";
import { traceEdition } from "../generated/protocol";
import { Run } from "../sources/run";
import { library, loadEngine } from "../testing/engine";
import { picture } from "../testing/picture";
import { App } from "./app";
import { readJSON } from "./bounded";
import { nameFor, readOrigin } from "./files";
import { fromLink, toLink } from "./link";
import { readRecording } from "./recording";
import { readSaved } from "./saved";

const engine = await loadEngine();
// These are never regenerated: every release must open them as they are.
const fixture = (name) => readFileSync(new URL(`../testing/${name}`, import.meta.url));
const link = fixture("format-1.link").toString();
const recording = JSON.parse(gunzipSync(fixture("format-1.json.gz")).toString());
const pack = (data) => `run=1.${deflateSync(JSON.stringify(data)).toString("base64url")}`;
const textOf = ({ player }) => player.scene.value.history.terminal.map(({ text }) => text).join("\n");

async function played(name, content) {
  const app = new App(engine, library);
  await app.openStory(await readOrigin(engine, name, new Blob([content])));
  await app.workspace.reading.goTo(app.workspace.reading.last, { instantly: true });
  return app.workspace;
}

test("a recording of format 1 plays to its end", async () => {
  const workspace = await played("a.json.gz", fixture("format-1.json.gz"));
  expect([workspace.reading.steps.length, workspace.player.end.value >= recording.end]).toEqual([3, true]);
  expect(textOf(workspace)).toMatch(/SUCCESS[\s\S]*鍵\ntwo words/);
});

const compressed = (chunks) =>
  JSON.stringify({
    ...recording,
    format: 2,
    chunks: chunks.map((chunk) => gzipSync(JSON.stringify(chunk)).toString("base64")),
  });

test("a compressed recording plays and rewinds as a plain one does", async () => {
  // The store keeps the last chunk's events, so one more chunk makes it read the fixture's again.
  const last = { format: 1, events: [{ t: recording.end, type: "keyframe", state: [] }] };
  const migrated = await readRecording(new Blob([fixture("format-1.json.gz")]));
  const chunks = [...migrated.chunks, last].map((chunk) => ({ ...chunk, edition: traceEdition }));
  const seen = [];
  for (const content of [JSON.stringify({ ...recording, chunks }), compressed(chunks)]) {
    const { recording: file } = await readOrigin(engine, "a.json", new Blob([content]));
    const run = new Run(file);
    await run.replay([{ t: 0, op: "step", step: 0, commands: file.commands }], recording.end, () => true);
    const chunk = vi.spyOn(file, "chunk");
    const early = picture(await run.worldAt(1000), 1000);
    seen.push({ early, terminal: run.history.terminal, end: run.end, reread: chunk.mock.calls.length });
  }
  expect(seen[0].end).toBeGreaterThanOrEqual(recording.end);
  expect(seen[1]).toEqual({ ...seen[0], reread: 1 });
});

test("a damaged compressed chunk is named", async () => {
  const late = { format: 1, events: [{ t: recording.end + 1, type: "exit" }] };
  for (const content of [compressed([late]), compressed([7]), JSON.stringify({ ...recording, chunks: ["?"] })]) {
    const { recording: file } = await readOrigin(engine, "a.json", new Blob([content]));
    await expect(file.chunk(0)).rejects.toThrow("a chunk of the trace is damaged");
  }
});

test("a story in UTF-16 plays as it does in UTF-8, and its source is text", async () => {
  const { source } = recording.story;
  const workspace = await played("a.md", Buffer.from(`\ufeff${source}`, "utf16le"));
  expect([workspace.reading.story.source, textOf(workspace)]).toEqual([source, textOf(await played("a.md", source))]);
});

test("a recording that is not UTF-8 is refused with its cause", async () => {
  const text = JSON.stringify({ ...recording, story: { ...recording.story, title: "café" } });
  const files = [Buffer.from(text, "latin1"), Buffer.from(`\ufeff${text}`, "utf16le"), Buffer.from(text, "utf16le")];
  for (const file of files)
    await expect(readOrigin(engine, "a.json", new Blob([file]))).rejects.toThrow("a.json: it is not UTF-8");
  const { story } = await readOrigin(engine, "a.json", new Blob([`\ufeff${text}`]));
  expect(story.title).toBe("café");
});

test("the tab's storage of format 1 opens with its branches", async () => {
  const app = new App(engine, library);
  await app.restore(readSaved(JSON.parse(fixture("format-1.tab").toString()).stage));
  expect([app.notice.value, app.workspace.player.simulation.branches.all.value.length]).toEqual([undefined, 2]);
  expect(textOf(app.workspace)).toMatch(/sim crash m3[\s\S]*typed/);
});

test("a newer format says to upgrade", async () => {
  expect(() => readSaved({ format: 3 })).toThrow("upgrade");
  await expect(fromLink("run=3.x")).rejects.toThrow("upgrade");
  await expect(readOrigin(engine, "a.json", new Blob(['{"format":3}']))).rejects.toThrow("upgrade");
});

test("a stream is dropped at its limit", async () => {
  const endless = new ReadableStream({ pull: (sink) => sink.enqueue(new Uint8Array(1 << 16)) });
  await expect(readJSON(endless, 1 << 20)).rejects.toThrow("more than 1 MiB");
  const cut = new Blob([gzipSync("{}").subarray(0, 12)]);
  await expect(readOrigin(engine, "a.json.gz", cut)).rejects.toThrow("cut short");
});

test("a bare fence makes a story of pasted text, unless a command printed it", () => {
  expect(nameFor("Text\n```\n$ etcdctl put a 1\n```\n")).toBe("pasted.md");
  expect(nameFor("$ cat notes\n```\n$ echo\n")).toBe("pasted.t");
});

test.each(["> ```console", "1. ```Bash", "\u00a0~~~~ sh", "```shell-session"])(
  "pasted text with %s is a story",
  (fence) => {
    expect(nameFor(`Text\n${fence}\n`)).toBe("pasted.md");
  },
);

test("the engine's own recordings are valid", async () => {
  for (const name of ["election", "etcd-14370"]) {
    const { path, source } = (await library.recording(name)).data.story;
    const recorded = await engine({ op: "record", name: path, text: source });
    expect((await readOrigin(engine, "a.json", new Blob([recorded.recording]))).story.source).toBe(source);
  }
}, 60_000);

const hostile = [null, -1, 7, 2 ** 53 - 1, "__proto__", []];

/** Every copy of the data with one place replaced by a hostile value. */
function* mutants(data) {
  yield* hostile;
  if (typeof data !== "object" || !data) return;
  for (const key of Object.keys(data).slice(0, Array.isArray(data) ? 4 : undefined))
    for (const value of mutants(data[key]))
      yield Object.assign(Array.isArray(data) ? [...data] : { ...data }, { [key]: value });
}

test("a link with any character changed is refused by name, or is the same run", async () => {
  const whole = await fromLink(link);
  for (let at = 0; at < link.length; at++) {
    const result = await fromLink(`${link.slice(0, at)}_${link.slice(at + 1)}`).catch(({ message }) => message);
    expect(result).toEqual(typeof result === "string" ? expect.stringMatching(/^it /) : whole);
  }
});

test("a link whose content is spliced at random is refused by name, or survives sharing", { timeout: 0 }, async () => {
  const content = JSON.stringify(await fromLink(link));
  let [seed, opened] = [1, 0];
  const below = (bound) => {
    seed = (seed * 48_271) % 2_147_483_647;
    return seed % bound;
  };
  for (let turn = 0; turn < Number(process.env.FUZZ_LINKS ?? 500); turn++) {
    let text = content;
    for (let splices = below(3); splices >= 0; splices--) {
      const [at, from] = [below(text.length), below(text.length)];
      const piece = below(4) ? text.slice(from, from + below(24)) : String.fromCharCode(below(0x100) ** (1 + below(2)));
      text = text.slice(0, at) + piece + text.slice(at + below(24));
    }
    const saved = await fromLink(`run=1.${deflateSync(text).toString("base64url")}`).catch(
      ({ message }) => void expect(message, text).toMatch(/^its? /),
    );
    if (!saved) continue;
    expect(await fromLink(await toLink(saved)), text).toEqual(saved);
    opened++;
  }
  expect(opened).toBeGreaterThan(0);
});

test("a link with a hostile value opens, is refused by name, or can be cancelled", { timeout: 120_000 }, async () => {
  const whole = await fromLink(link);
  // Only the branch on show is replayed.
  for (const mutant of mutants({ ...whole, branch: 0, branches: whole.branches.slice(1) })) {
    let requests = 0;
    const app = new App((request) => {
      if (++requests === 30) app.arriving.value?.player.simulation.branches.cancelReplay();
      if (requests > 200) throw new TypeError("it cannot be cancelled");
      return engine(request);
    }, library);
    const saved = await fromLink(pack(mutant)).catch(({ message }) => void expect(message).toMatch(/^its? /));
    if (saved) await app.restore(saved).catch((error) => expect(error.name, JSON.stringify(mutant)).toBe("Error"));
    expect(app.notice.value?.text ?? "", JSON.stringify(mutant)).not.toMatch(/undefined|cancelled|panic/);
    for (const player of app.players) player.close();
  }
});

test("a recording with a hostile value is refused by name, or plays", { timeout: 120_000 }, async () => {
  for (const mutant of mutants({ ...recording, chunks: recording.chunks.slice(0, 1) }))
    await played("a.json", JSON.stringify(mutant)).then(
      ({ player }) => player.close(),
      ({ message }) => expect(message).toMatch(/^a\.json: it /),
    );
});
