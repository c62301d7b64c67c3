// The script of a saved inspection's page, which holds its document and fetches nothing.
import { effect } from "@preact/signals";
import { readDocument } from "../session/inspection/document";
import { InspectionWorkspace } from "../session/inspection/workspace";
import { systemIsDark } from "../session/media";
import { fromBase64 } from "../sources/bytes";
import { reasonOf } from "../sources/engine";
import "../views/shared/base.css";
import "../views/header/header.css";
import "../views/header/verdict.css";
import { Board, DataVerdict } from "../views/inspection/board";
import "../views/page.css";
import "../views/page-phone.css";
import { mount } from "../views/shared/mount";
import { styles } from "./styles";

document.adoptedStyleSheets = [styles];
effect(() => {
  document.documentElement.dataset.theme = systemIsDark.value ? "dark" : "light";
});
const root = document.body.appendChild(document.createElement("div"));

function complain(reason: string): void {
  mount(<p role="alert">This inspection cannot be shown: {reason}.</p>, root);
}

async function show(): Promise<void> {
  const content = new Blob([fromBase64(document.getElementById("inspection")?.textContent ?? "")]);
  const workspace = await InspectionWorkspace.open(await readDocument(content), complain);
  mount(
    <div class="page inspection">
      <header class="header">
        <div class="brand">Raftarium</div>
        <span class="inspection-title">A real incident{workspace.document.values && ", with values"}</span>
        <div class="actions">
          <DataVerdict workspace={workspace} />
        </div>
      </header>
      <Board workspace={workspace} stories={[]} />
    </div>,
    root,
  );
}

show().catch((error: unknown) => complain(reasonOf(error)));
