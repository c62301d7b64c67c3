// The stored form of a workspace, in a link, in My runs and in the tab's storage. Every release must open format 1.
import * as v from "valibot";
import { type MessageEvent, mostTerminals } from "../generated/protocol";
import type { Input } from "../sources/source";
import { views } from "./steps";

export const savedFormat = 1;
/** Only a run with the inputs of real programs has this format, so that a release which has none asks to be upgraded. */
export const programsFormat = 2;

/** The lowest format that holds a run. A story may be a file that `raftarium up` has saved. */
export function formatFor(branches: readonly { inputs: readonly Input[] }[], story = ""): Saved["format"] {
  const hasPrograms = branches.some(({ inputs }) => inputs.some(({ op }) => op === "program"));
  return hasPrograms || story.includes("$ sim inputs <<") ? programsFormat : savedFormat;
}

const time = v.pipe(v.number(), v.minValue(0), v.maxValue(Number.MAX_SAFE_INTEGER));
const whole = v.pipe(v.number(), v.integer(), v.minValue(0));

/** The first terminal's inputs have no number. */
const extraTerminal = v.pipe(whole, v.minValue(2), v.maxValue(mostTerminals));
const typed = {
  op: v.literal("type"),
  text: v.string(),
  terminal: v.optional(extraTerminal),
  /** The lines that are passwords. What is stored has stand-ins for them, and says so. */
  hidden: v.optional(v.array(whole)),
  standIns: v.optional(v.boolean()),
};
const withText = { op: v.picklist(["submit", "act"]), text: v.string() };
const keyPress = { op: v.picklist(["interrupt", "endInput"]), terminal: v.optional(extraTerminal) };
const hangUp = { op: v.literal("hangUp"), terminal: extraTerminal };
const step = {
  op: v.literal("step"),
  step: whole,
  commands: v.array(v.string()),
  script: v.optional(v.boolean()),
  /** The output that the story shows for each command, where that may hold IDs. */
  copied: v.optional(v.array(v.string())),
};
const program = { op: v.literal("program"), lines: v.string() };
const action = v.variant("op", [
  v.object(typed),
  v.object(withText),
  v.object(keyPress),
  v.object(hangUp),
  v.object(step),
  v.object(program),
]);
const input = v.variant("op", [
  v.object({ t: time, ...typed }),
  v.object({ t: time, ...withText }),
  v.object({ t: time, ...hangUp }),
  v.object({ t: time, ...keyPress }),
  v.object({ t: time, ...step }),
  v.object({ t: time, ...program }),
]);

const draft = v.optional(v.object({ name: v.string(), text: v.string() }));

const selection = v.union([
  v.object({ entry: v.object({ cluster: v.string(), index: whole, term: whole }) }),
  v.object({ member: v.string() }),
  v.object({ route: v.string(), pass: v.optional(whole) }),
  v.object({ request: whole }),
  v.object({
    message: v.pipe(
      v.looseObject({
        t: time,
        from: v.string(),
        to: v.string(),
        kind: v.string(),
        flight: time,
        count: v.optional(v.pipe(whole, v.maxValue(1e6))),
        terms: v.optional(v.array(v.object({ from: whole, term: whole }))),
      }),
      v.transform((message) => ({ ...message, type: "message" }) as MessageEvent),
    ),
  }),
]);

const schema = v.pipe(
  v.object({
    format: v.picklist([savedFormat, programsFormat]),
    real: v.optional(v.boolean()),
    story: v.optional(v.object({ path: v.string(), source: v.string() })),
    branches: v.array(
      v.object({
        inputs: v.array(input),
        end: time,
        cursor: time,
        fork: v.optional(input),
        recorded: v.optional(v.boolean()),
      }),
    ),
    branch: whole,
    /** Of that branch, at its end. */
    digest: v.optional(v.string()),
    /** The first release stored it without a digest, so no replay can be compared with it. */
    unverified: v.optional(v.boolean()),
    /** A command was running, and the clock with it. */
    running: v.optional(v.boolean()),
    /** Input that the engine had not been given yet. */
    pending: v.optional(v.array(action)),
    drafts: v.optional(v.object({ story: draft, transcript: draft })),
    /** How many of a drill's hints were open. */
    helpShown: v.optional(whole),
    step: v.optional(whole, 0),
    asking: v.optional(v.boolean(), false),
    answers: v.optional(v.record(v.string(), v.number()), {}),
    selection: v.fallback(v.optional(selection), undefined),
    view: v.fallback(v.optional(v.picklist(views)), undefined),
  }),
  v.check(({ branch, branches }) => branch < branches.length, "it has no such branch"),
);

export type Saved = v.InferOutput<typeof schema>;

/** Throws if a link, a file or what is stored comes from a later release. */
export function refuseNewer(format: unknown, newest = savedFormat): void {
  if (Number(format) > newest)
    throw new Error(`it is in format ${format}, from a newer release of Raftarium; upgrade to open it`);
}

/** Checks what came from a link or from storage. It throws the reason that it is no use. */
export function readSaved(data: unknown): Saved {
  if (v.is(v.object({ format: v.number() }), data)) refuseNewer(data.format, programsFormat);
  const { success, output, issues } = v.safeParse(schema, data, { abortEarly: true });
  if (success) return output;
  const place = v.getDotPath(issues[0]);
  throw new Error(place ? `its ${place} is not valid` : "it does not hold a run");
}
