import { signal } from "@preact/signals";
import { useEffect, useState } from "preact/hooks";
import type { App } from "../../session/app";
import type { Listing } from "../../session/my-runs/my-runs";
import type { RunRecord } from "../../session/my-runs/record";
import { reasonOf } from "../../sources/engine";
import { downloadRun } from "../files";

/** The records that this tab has deleted, the latest last. They outlive the gallery, so that a slip can be undone. */
const deleted = signal<readonly RunRecord[]>([]);

export interface OwnRuns {
  /** It is absent until the storage has answered. */
  listing?: Listing;
  /** The record that Undo would bring back. */
  lastDeleted?: RunRecord;
  problem?: string;
  rename(record: RunRecord, name: string): Promise<void>;
  download(record: RunRecord): Promise<void>;
  allowRealData(record: RunRecord): Promise<void>;
  remove(record: RunRecord): Promise<void>;
  undoRemoval(): Promise<void>;
}

/** Lists My runs, and lists them again after each thing that is done to one. */
export function useMyRuns(app: App): OwnRuns {
  const { myRuns } = app;
  const [listing, setListing] = useState<Listing>();
  const [problem, setProblem] = useState<string>();
  const refresh = async (): Promise<void> => {
    app.visit.value?.save();
    setListing(await myRuns.list());
  };
  useEffect(() => {
    const onFocus = (): void => void refresh();
    onFocus();
    // Another tab may have changed them.
    addEventListener("focus", onFocus);
    return () => removeEventListener("focus", onFocus);
  }, []);

  /** The task is given the record as it now is, since the run may have changed after it was listed. */
  const attempt = async (
    listed: RunRecord,
    done: string,
    task: (record: RunRecord) => Promise<void>,
  ): Promise<void> => {
    setProblem(undefined);
    try {
      app.visit.value?.save();
      await task({ ...((await myRuns.get(listed.id)) ?? listed), name: listed.name });
    } catch (error) {
      setProblem(`“${listed.name}” could not be ${done}: ${reasonOf(error)}`);
    }
    await refresh();
  };
  const lastDeleted = deleted.value.at(-1);
  return {
    listing,
    lastDeleted,
    problem,
    rename: (listed, name) => attempt(listed, "renamed", ({ id }) => myRuns.rename(id, name)),
    download: (listed) => attempt(listed, "downloaded", (record) => downloadRun(myRuns, record)),
    allowRealData: (listed) => attempt(listed, "stored", ({ id }) => myRuns.allowRealData(id)),
    remove: (listed) =>
      attempt(listed, "deleted", async (record) => {
        await app.deleteRun(record);
        deleted.value = [...deleted.value, record];
      }),
    undoRemoval: async () => {
      if (!lastDeleted) return;
      deleted.value = deleted.value.slice(0, -1);
      await myRuns.add(lastDeleted);
      await refresh();
    },
  };
}
