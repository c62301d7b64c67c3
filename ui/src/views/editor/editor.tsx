import type { JSX } from "preact";
import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import type { Problem, ScenarioFile } from "../../session/files";
import { Dialog } from "../shared/dialog";
import { Checker } from "./checker";
import type { Code } from "./code";
import { isStory } from "./file";
import "./editor.css";

const mostListed = 100;

interface EditorProps {
  /** The editor keeps its own copy. Another object here replaces that. */
  file: ScenarioFile;
  check(file: ScenarioFile): Promise<Problem[]>;
  onChange(file: ScenarioFile): void;
  onRun(file: ScenarioFile): void;
  onDownload(file: ScenarioFile): void;
  /** Given while there are changes to throw away. */
  onRevert?: () => void;
  /** Given while changes that were thrown away can be had back. */
  onUnrevert?: () => void;
  onClose(): void;
}

export function Editor(props: EditorProps): JSX.Element {
  const [file, setFile] = useState(props.file);
  // Callbacks that outlive a render read these.
  const latest = useRef({ props, file });
  latest.current.props = props;
  const adopt = (next: ScenarioFile): void => {
    latest.current.file = next;
    setFile(next);
  };
  const change = (part: Partial<ScenarioFile>): void => {
    adopt({ ...latest.current.file, ...part });
    latest.current.props.onChange(latest.current.file);
  };
  useLayoutEffect(() => adopt(props.file), [props.file]);

  const { problems, checking } = useProblems(file, (asked) => latest.current.props.check(named(asked)));
  const host = useRef<HTMLDivElement>(null);
  const { code, failed } = useCode(host, file, (text) => change({ text }));
  useEffect(() => code?.showProblems(problems), [code, problems]);
  const plain = useRef<HTMLTextAreaElement>(null);
  const goTo = (line: number): void => (plain.current ? goToPlain(plain.current, line) : code?.goTo(line));

  const run = (): void => props.onRun(named(latest.current.file));
  const runOnShortcut = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    run();
  };
  return (
    <Dialog title="Edit a scenario" class="editor" onClose={props.onClose}>
      <div class="editor-frame" onKeyDownCapture={runOnShortcut}>
        <div class="editor-tools">
          <label>
            <span class="muted">File name</span>
            <input
              value={file.name}
              placeholder={named(file).name}
              spellcheck={false}
              autocapitalize="off"
              onInput={({ currentTarget }) => change({ name: currentTarget.value })}
            />
          </label>
          {(props.onRevert || props.onUnrevert) && (
            <button type="button" onClick={props.onRevert ?? props.onUnrevert}>
              {props.onRevert ? "Discard changes" : "Undo the discard"}
            </button>
          )}
          <button type="button" onClick={() => props.onDownload(named(file))}>
            Download
          </button>
          <button type="button" class="primary" aria-keyshortcuts="Control+Enter" onClick={run}>
            Run
            <span class="editor-shortcut" aria-hidden="true">
              Ctrl-Enter
            </span>
          </button>
        </div>
        {failed && (
          <p class="editor-note" role="alert">
            The full editor could not be loaded. Your text is here as it was, and you can still edit and run it.
          </p>
        )}
        <div class="editor-code" ref={host}>
          {!code && !failed && <p class="editor-note muted">Loading the editor…</p>}
          {failed && (
            <textarea
              ref={plain}
              aria-label="Scenario text"
              spellcheck={false}
              value={file.text}
              onInput={({ currentTarget }) => change({ text: currentTarget.value })}
            />
          )}
        </div>
        <Problems problems={problems} checking={checking} onChoose={goTo} />
        <Format story={isStory(named(file).name)} />
      </div>
    </Dialog>
  );
}

function named({ name, text }: ScenarioFile): ScenarioFile {
  return { name: name.trim() || "scenario.t", text };
}

function useProblems(file: ScenarioFile, check: EditorProps["check"]): { problems: Problem[]; checking: boolean } {
  const [problems, setProblems] = useState<Problem[]>([]);
  const [checking, setChecking] = useState(true);
  const [checker] = useState(
    () =>
      new Checker(check, (found) => {
        setProblems(found);
        setChecking(false);
      }),
  );
  useLayoutEffect(() => {
    setChecking(true);
    checker.request(file);
    return () => checker.cancel();
  }, [file.name, file.text]);
  return { problems, checking };
}

/** Fetches CodeMirror, which most visitors never need, and keeps it showing the file. */
function useCode(
  host: { current: HTMLElement | null },
  file: ScenarioFile,
  onEdit: (text: string) => void,
): { code?: Code; failed?: boolean } {
  const [state, setState] = useState<{ code?: Code; failed?: boolean }>({});
  useEffect(() => {
    let code: Code | undefined;
    import("./code")
      .then((loaded) => {
        if (!host.current) return;
        code = new loaded.Code(host.current, file.text, onEdit);
        setState({ code });
      })
      .catch(() => setState({ failed: true }));
    return () => code?.destroy();
  }, []);
  const story = isStory(named(file).name);
  useLayoutEffect(() => state.code?.setText(file.text), [state.code, file.text]);
  useLayoutEffect(() => state.code?.setStory(story), [state.code, story]);
  return state;
}

function goToPlain(field: HTMLTextAreaElement, line: number): void {
  const start = field.value.split("\n", Math.max(line - 1, 0)).reduce((sum, { length }) => sum + length + 1, 0);
  field.setSelectionRange(start, start);
  field.focus();
}

interface ProblemsProps {
  problems: Problem[];
  checking: boolean;
  onChoose(line: number): void;
}

function Problems({ problems, checking, onChoose }: ProblemsProps): JSX.Element {
  const count = problems.length;
  const verdict = count === 0 ? "✓ No problems" : `${count} ${count === 1 ? "problem" : "problems"}`;
  return (
    <>
      <p class="editor-note muted" role="status">
        {checking ? "Checking…" : verdict + (count > mostListed ? `; the first ${mostListed} are listed` : "")}
      </p>
      {count > 0 && (
        <ul class="editor-problems" aria-label="Problems">
          {problems.slice(0, mostListed).map(({ line, message, severity }, at) => (
            <li key={at}>
              <button type="button" onClick={() => onChoose(line)}>
                <span class={`editor-${severity}`}>
                  {severity === "error" ? "✕ Error" : "▲ Warning"}
                  {line > 0 && `, line ${line}`}
                </span>{" "}
                <code>{message}</code>
              </button>
            </li>
          ))}
        </ul>
      )}
    </>
  );
}

function Format({ story }: { story: boolean }): JSX.Element {
  const marks = [
    ...(story
      ? [
          ["##", "a step"],
          ["```console", "its commands"],
        ]
      : [["#", "a comment"]]),
    ["$", "a command, with its output below"],
    [">", "more of it"],
    ["[1]", "its exit status"],
    ["(glob)", "lets * match anything"],
    ...(story ? [] : [[".md", "in the name makes a story"]]),
  ];
  return (
    <ul class="editor-format" aria-label="Format">
      {marks.map(([mark, meaning]) => (
        <li key={mark}>
          <code>{mark}</code> {meaning}
        </li>
      ))}
    </ul>
  );
}
