// Only this module and syntax.ts import CodeMirror. Import it dynamically, or for its types alone.
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { syntaxHighlighting } from "@codemirror/language";
import { type Diagnostic, lintGutter, setDiagnostics } from "@codemirror/lint";
import { Compartment, Transaction } from "@codemirror/state";
import { EditorView, highlightActiveLine, keymap, lineNumbers } from "@codemirror/view";
import { tagHighlighter, tags } from "@lezer/highlight";
import type { Problem } from "../../session/files";
import { scenarioLanguage } from "./syntax";
import "./code.css";

const highlighter = tagHighlighter([
  { tag: tags.punctuation, class: "editor-quiet" },
  { tag: tags.meta, class: "editor-quiet" },
  { tag: tags.comment, class: "editor-comment" },
  { tag: tags.keyword, class: "editor-command" },
  { tag: tags.number, class: "editor-status" },
  { tag: tags.heading, class: "editor-heading" },
]);

/** The text area of the editor. Tab is not bound, so it moves the focus as usual. */
export class Code {
  private readonly view: EditorView;
  private readonly language = new Compartment();

  constructor(parent: HTMLElement, text: string, onEdit: (text: string) => void) {
    this.view = new EditorView({
      parent,
      doc: text,
      extensions: [
        lintGutter(),
        lineNumbers(),
        history(),
        highlightActiveLine(),
        EditorView.lineWrapping,
        this.language.of([]),
        syntaxHighlighting(highlighter),
        // The dialog has these two: one runs the file, and one closes it.
        keymap.of([...defaultKeymap.filter(({ key }) => key !== "Mod-Enter" && key !== "Escape"), ...historyKeymap]),
        EditorView.contentAttributes.of({ "aria-label": "Scenario text", tabindex: "0" }),
        EditorView.updateListener.of(({ docChanged, state, transactions }) => {
          if (docChanged && !transactions[0]?.annotation(Transaction.remote)) onEdit(state.doc.toString());
        }),
      ],
    });
    // It can arrive late, and must not take the keys of somebody who is typing the file's name.
    if (!parent.closest("dialog")?.querySelector("input:focus")) this.view.focus();
  }

  setText(text: string): void {
    const { state } = this.view;
    if (state.toText(text).eq(state.doc)) return;
    const changes = { from: 0, to: state.doc.length, insert: text };
    this.view.dispatch({ changes, annotations: Transaction.remote.of(true) });
  }

  setStory(story: boolean): void {
    this.view.dispatch({ effects: this.language.reconfigure(scenarioLanguage(story)) });
  }

  showProblems(problems: readonly Problem[]): void {
    const diagnostics = problems
      .filter(({ line }) => line > 0)
      .map(({ line, message, severity }): Diagnostic => ({ ...this.span(line), message, severity }));
    this.view.dispatch(setDiagnostics(this.view.state, diagnostics));
  }

  goTo(line: number): void {
    const anchor = this.span(line).from;
    this.view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { y: "center" }) });
    this.view.focus();
  }

  destroy(): void {
    this.view.destroy();
  }

  private span(line: number): { from: number; to: number } {
    const { doc } = this.view.state;
    const { from, to } = doc.line(Math.min(Math.max(line, 1), doc.lines));
    return { from, to };
  }
}
