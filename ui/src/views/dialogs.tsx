import type { JSX } from "preact";
import type { App } from "../session/app";
import { setFragment } from "../session/tab";
import { StageEditor } from "./editor/stage-editor";
import { Gallery } from "./gallery/gallery";
import { SandboxForm } from "./sandbox/sandbox";
import { Share } from "./share/share";
import { Dialog } from "./shared/dialog";
import { shortcuts } from "./shortcuts";

export function Dialogs({ app }: { app: App }): JSX.Element | null {
  const { stage } = app;
  const close = (): void => {
    app.dialog.value = undefined;
  };
  switch (app.dialog.value) {
    case "gallery":
      return <Gallery stories={app.catalogue.value} onClose={close} />;
    case "editor":
      return stage ? <StageEditor app={app} stage={stage} onClose={close} /> : null;
    case "sandbox":
      return (
        <Dialog title="Build a cluster" class="sandbox-dialog" onClose={close}>
          <SandboxForm
            onStart={(command) => {
              close();
              void app.openPlayground(command).then(() => setFragment(""));
            }}
          />
        </Dialog>
      );
    case "share":
      return (
        <Dialog title="Share this run" onClose={close}>
          {stage && <Share stage={stage} />}
        </Dialog>
      );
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
      <thead>
        <tr>
          <th scope="col">Does</th>
          <th scope="col">Key</th>
          <th scope="col">When presenting, also</th>
        </tr>
      </thead>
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
