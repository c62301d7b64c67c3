import type { JSX } from "preact";
import { useState } from "preact/hooks";
import type { InspectionDocument } from "../../generated/protocol";
import { fetchOk } from "../../sources/bytes";
import { reasonOf } from "../../sources/engine";
import { fillTemplate, packed } from "../export/template";
import { Dialog } from "../shared/dialog";
import { download } from "../shared/download";
import "../real-data.css";

/** The only way by which an inspection leaves the page. It says first what the file would hold. */
export function SaveQuestion(props: { document: InspectionDocument; onClose(): void }): JSX.Element {
  const { document, onClose } = props;
  const [failure, setFailure] = useState<string>();
  const save = async (ending: "html" | "json"): Promise<void> => {
    try {
      const trace = new Blob([JSON.stringify(document)]);
      download(`inspection.${ending}`, ending === "json" ? trace : await offlinePage(trace));
      onClose();
    } catch (error) {
      setFailure(reasonOf(error));
    }
  };
  return (
    <Dialog title="This inspection holds real data" class="real-question" onClose={onClose}>
      <p>
        Whoever gets the file can read the names of members, files, users and keys, their addresses, and the lines that
        are quoted.{" "}
        {document.values ? (
          <strong>Values are shown, so it also has any value, password or token in those lines.</strong>
        ) : (
          "Values and passwords are left out."
        )}
      </p>
      <p class="muted">A saved page is one HTML file that works offline. A trace is JSON, and opens here.</p>
      {failure && <p role="alert">It was not saved: {failure}.</p>}
      <div class="real-answers">
        <button type="button" class="primary" onClick={onClose}>
          Keep it here
        </button>
        <button type="button" onClick={() => void save("html")}>
          Save a page
        </button>
        <button type="button" onClick={() => void save("json")}>
          Save the trace
        </button>
      </div>
    </Dialog>
  );
}

/** Fills in the same template as `raftarium inspect -o` does. */
async function offlinePage(trace: Blob): Promise<Blob> {
  const template = await (await fetchOk(INSPECTION_PAGE)).text();
  return fillTemplate(template, { "@@TITLE@@": "An inspection", "@@RECORDING@@": await packed(trace) });
}
