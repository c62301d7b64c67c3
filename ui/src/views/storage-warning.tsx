import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { MyRuns } from "../session/my-runs/my-runs";
import { downloadRun } from "./files";

/** Says that the browser has not stored some work, and offers it as a file. It stays while other notices come and go. */
export function StorageWarning({ myRuns }: { myRuns: MyRuns }): JSX.Element | null {
  const [dismissed, setDismissed] = useState<readonly string[]>([]);
  const failed = [...myRuns.unstored.value.values()].findLast(
    ({ obstacle, downloaded, record }) =>
      (obstacle === "full" || obstacle === "refused") && !downloaded && !dismissed.includes(record.id),
  );
  if (!failed) return null;
  const { record, obstacle } = failed;
  return (
    <div class="notice bad storage-warning" role="alert">
      <p>
        {obstacle === "full" ? "This browser’s storage is full" : "This browser refuses the page its storage"}, so “
        {record.name}” is not stored, and may be lost when the tab closes.
      </p>
      <button type="button" onClick={() => void downloadRun(myRuns, record)}>
        Download it
      </button>
      <button type="button" onClick={() => setDismissed([...dismissed, record.id])}>
        Dismiss
      </button>
    </div>
  );
}
