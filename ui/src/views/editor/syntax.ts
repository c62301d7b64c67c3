import { StreamLanguage, type StringStream } from "@codemirror/language";
import { tags } from "@lezer/highlight";

interface State {
  /** The marker that opened the code block we are in. */
  fence?: string;
  /** Whether lines are a transcript here, and not prose or some other code. */
  session: boolean;
}

function sessionToken(stream: StringStream): string | null {
  if (stream.sol() && stream.match(/^\s*[$>]( |$)/)) {
    return "prompt";
  }
  if (!stream.sol()) return rest(stream, "command");
  if (stream.match(/^\s*#( |!|$)/)) return rest(stream, "remark");
  return rest(stream, stream.match(/^\s*\[\d+\]\s*$/) ? "status" : null);
}

function storyToken(stream: StringStream, state: State): string | null {
  const [, marker, language = ""] =
    (stream.sol() && /^[\s>]*(`{3,}|~{3,})\s*([^`\s]*)[^`]*$/.exec(stream.string)) || [];
  if (marker && (!state.fence || (marker.startsWith(state.fence) && !language))) {
    state.fence = state.fence ? undefined : marker;
    state.session = /^(console|sh|bash|shell)$/i.test(language);
    return rest(stream, "fence");
  }
  if (state.session) return sessionToken(stream);
  return rest(stream, !state.fence && stream.match(/^ {0,3}#{1,6}\s/) ? "title" : null);
}

function rest(stream: StringStream, token: string | null): string | null {
  stream.skipToEnd();
  return token;
}

/** Colours a transcript or a story by its lines. It is a guide for the eye; the engine does the parsing. */
export function scenarioLanguage(story: boolean): StreamLanguage<State> {
  return StreamLanguage.define<State>({
    startState: () => ({ session: false }),
    token: story ? storyToken : sessionToken,
    tokenTable: {
      prompt: tags.punctuation,
      command: tags.keyword,
      remark: tags.comment,
      status: tags.number,
      fence: tags.meta,
      title: tags.heading,
    },
  });
}
