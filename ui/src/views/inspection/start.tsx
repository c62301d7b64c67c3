import type { JSX } from "preact";
import { useRef, useState } from "preact/hooks";
import { examples } from "../../session/inspection/examples";
import type { LogFile } from "../../sources/inspection/log-reader";
import { filesOf, pastedLog } from "../files";

interface ChooserProps {
  onFiles(files: LogFile[]): void;
}

/** The ways to give logs. Files can be dropped anywhere on the page, which the box only suggests. */
export function LogChooser({ onFiles }: ChooserProps): JSX.Element {
  const picker = useRef<HTMLInputElement>(null);
  const [text, setText] = useState("");
  return (
    <div class="log-chooser">
      <div class="drop-zone">
        <button type="button" class="primary" onClick={() => picker.current?.click()}>
          Choose logs…
        </button>
        <p class="wide-only">or drop files or a folder here, one member or several</p>
        <input
          ref={picker}
          type="file"
          multiple
          hidden
          data-logs
          onChange={({ currentTarget }) => {
            const files = filesOf(currentTarget.files);
            currentTarget.value = "";
            if (files.length > 0) onFiles(files);
          }}
        />
      </div>
      <div class="log-paste">
        <textarea
          aria-label="Paste a log"
          placeholder="or paste a log here"
          rows={1}
          value={text}
          // A browser may send what it spell-checks to a server, and may store what it could complete.
          spellcheck={false}
          autocomplete="off"
          onInput={({ currentTarget }) => setText(currentTarget.value)}
          onPaste={(event) => {
            const pasted = event.clipboardData?.getData("text");
            if (!pasted?.trim() || text) return;
            // A field would take minutes to lay out a long log.
            event.preventDefault();
            onFiles([pastedLog(pasted)]);
          }}
        />
        {text.trim() && (
          <button type="button" onClick={() => onFiles([pastedLog(text)])}>
            Read it
          </button>
        )}
      </div>
    </div>
  );
}

/** What a reader sees before there is anything to show. */
export function Start({ onFiles, onExample }: ChooserProps & { onExample(folder: string): void }): JSX.Element {
  return (
    <main class="inspection-start">
      <div>
        <h1>See what happened in your cluster</h1>
        <p>
          Give the logs of etcd or Consul members, and get who led when, who went silent and what went wrong, with the
          line that proves each. <strong>They are read in this browser, and are neither sent nor stored.</strong>
        </p>
        <LogChooser onFiles={onFiles} />
        <p class="footnote">
          Plain or gzipped; bare, or from journalctl, kubectl logs or docker. For data folders and snapshots, run{" "}
          <code>raftarium inspect PATH…</code>, which also finds diverged keys. What it saves opens here.
        </p>
        <h2 class="eyebrow">Or try the logs of a real cluster</h2>
        <ul class="log-examples">
          {examples.map(({ folder, title, of }) => (
            <li key={folder}>
              <button type="button" onClick={() => onExample(folder)}>
                {title} <small>{of}</small>
              </button>
            </li>
          ))}
        </ul>
      </div>
    </main>
  );
}
