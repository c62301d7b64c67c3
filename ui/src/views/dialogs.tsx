import type { ComponentType, JSX } from "preact";
import type { App } from "../session/app";
import type { RunWorkspace } from "../session/workspace";
import { Confirmed } from "./real-data";
import { Dialog } from "./shared/dialog";
import { lazy } from "./shared/lazy";
import { ColumnHeadings } from "./shared/tables";
import { shortcuts } from "./shortcuts";

const RunEditor = lazy(async () => (await import("./editor/run-editor")).RunEditor);
const Gallery = lazy(async () => (await import("./gallery/gallery")).Gallery);
const SandboxForm = lazy(async () => (await import("./sandbox/sandbox")).SandboxForm);
const RunExport = lazy(async () => (await import("./export/run-export")).RunExport);
const Hunt = lazy(async () => (await import("./hunt/hunt")).Hunt);
const Share = lazy(async () => (await import("./share/share")).Share);

export function Dialogs({ app }: { app: App }): JSX.Element | null {
  const { workspace } = app;
  const close = (): void => {
    app.dialog.value = undefined;
  };
  /** A dialog through which the run leaves the page. If the run holds real data, a question comes first. */
  const confirmedDialog = (title: string, Content: ComponentType<{ workspace: RunWorkspace }>): JSX.Element | null =>
    workspace ? (
      <Confirmed workspace={workspace} onRefuse={close}>
        <Dialog title={title} player={workspace.player} onClose={close}>
          <Content workspace={workspace} />
        </Dialog>
      </Confirmed>
    ) : null;
  switch (app.dialog.value) {
    case "gallery":
      return <Gallery app={app} onClose={close} />;
    case "editor":
      return workspace ? <RunEditor key={workspace} app={app} workspace={workspace} onClose={close} /> : null;
    case "sandbox":
      return (
        <Dialog title="Build a cluster" class="form" onClose={close}>
          <SandboxForm
            onStart={(command) => {
              close();
              void app.openBuiltCluster(command);
            }}
          />
        </Dialog>
      );
    case "export":
      return confirmedDialog("Export", RunExport);
    case "hunt":
      return (
        <Dialog title="Find a bug" class="form" onClose={close}>
          <Hunt app={app} onClose={close} />
        </Dialog>
      );
    case "share":
      return confirmedDialog("Share this run", Share);
    case "keys":
      return (
        <Dialog title="Keyboard shortcuts" onClose={close}>
          <ShortcutTable />
        </Dialog>
      );
    default:
      return null;
  }
}

function ShortcutTable(): JSX.Element {
  const keysOf = (keys: string[] = []): JSX.Element[] => keys.map((key) => <kbd key={key}>{key}</kbd>);
  return (
    <table class="shortcuts">
      <ColumnHeadings names={["Does", "Key", "When presenting, also"]} />
      <tbody>
        {shortcuts.map(({ keys, clicker, does }) => (
          <tr key={does}>
            <th scope="row">{does}</th>
            <td>{keysOf(keys)}</td>
            <td>{keysOf(clicker)}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
