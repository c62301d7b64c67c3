// The first release kept a tab's run, the run put aside and the editor's drafts in sessionStorage. This moves them
// into My runs.
import * as v from "valibot";
import type { Library } from "../../sources/library";
import type { ScenarioFile } from "../files";
import type { Place } from "../places";
import { readSaved, type Saved, savedFormat } from "../saved";
import { forget, recall } from "../storage";
import type { MyRuns } from "./my-runs";
import { addressOf, defaultName, newRecord } from "./record";
import { isChanged } from "./work";

const tabSchema = v.object({
  fragment: v.string(),
  stage: v.optional(v.unknown()),
  aside: v.optional(v.unknown()),
  row: v.optional(v.number()),
  editing: v.optional(v.boolean()),
});
/** A draft's key is the path of the story that it began as, or "" for any run's transcript. */
const draftsSchema = v.record(v.string(), v.object({ name: v.string(), text: v.string() }));

/**
 * Returns the fragment that the tab was at, and the place that now stands for it. If something cannot be read, it
 * throws the reason, after it has taken over the rest. What is not safely stored stays in sessionStorage.
 */
export async function takeOver(
  myRuns: MyRuns,
  library: Library,
): Promise<{ fragment: string; place: Place } | undefined> {
  const tab = v.parse(v.fallback(v.optional(tabSchema), undefined), recall("sessionStorage", "tab"));
  const drafts = v.parse(v.fallback(draftsSchema, {}), recall("sessionStorage", "drafts"));
  const problems: unknown[] = [];
  const [stage, aside] = [tab?.stage, tab?.aside].map((data) => {
    try {
      return data === undefined ? undefined : readSaved(data);
    } catch (error) {
      problems.push(error);
      return undefined;
    }
  });

  if (stage?.story) stage.helpShown = Number(recall("sessionStorage", `hints.${stage.story.path}`)) || 0;

  let allStored = true;
  const add = async (run: Saved, name = defaultName(run)): Promise<string> => {
    // A duplicated tab holds the same runs as its original.
    const known = await myRuns.find(run);
    const record = known ?? newRecord({ ...run, unverified: true }, name);
    if (!known) await myRuns.add(record);
    const obstacle = myRuns.unstored.peek().get(record.id)?.obstacle;
    allStored &&= obstacle === undefined || obstacle === "real";
    return addressOf(record.id);
  };

  for (const [path, draft] of Object.entries(drafts)) {
    const owner = [stage, aside].find((run) => run && owns(run, path));
    if (owner) owner.drafts = { ...owner.drafts, [path ? "story" : "transcript"]: draft };
    else await add(playgroundWith(draft), `Draft of ${draft.name}`);
  }
  if (aside) await add(aside);
  let place: Place = { address: tab?.fragment ?? "", run: stage, row: tab?.row, editing: tab?.editing };
  if (stage && !isUntouched(stage, place.address, library))
    place = { address: await add(stage), editing: place.editing };

  if (problems.length > 0) throw problems[0];
  if (allStored) for (const key of ["tab", "drafts"]) forget("sessionStorage", key);
  return tab && { fragment: tab.fragment, place };
}

/** The first release never stored the drafts of a run with real data. */
function owns(run: Saved, path: string): boolean {
  if (run.real) return false;
  return path ? run.story?.path === path : !run.story || run.branch > 0;
}

/** Whether a run is a story of the catalogue, or the recorded playground, to which the reader has added nothing. */
function isUntouched(run: Saved, fragment: string, library: Library): boolean {
  if (isChanged(run) || run.real) return false;
  if (!run.story) return run.branches[0]?.recorded === true;
  return library.has(fragment) && run.story.path.endsWith(`/${fragment}.md`);
}

/** A draft need not parse, so one whose run is gone is given a playground to belong to. */
function playgroundWith(draft: ScenarioFile): Saved {
  const branch = { inputs: [{ t: 0, op: "submit", text: "sim cluster etcd" }], end: 0, cursor: 0 };
  return readSaved({
    format: savedFormat,
    branches: [branch],
    branch: 0,
    running: true,
    drafts: { transcript: draft },
  });
}
