import { Lexer, type MarkedToken, type Token } from "marked";
import { type ComponentChildren, createContext, type JSX } from "preact";
import { useContext } from "preact/hooks";
import { useCached } from "../shared/use-cached";

/** Draws the plain text and the code of one passage, in their order. */
export interface Decorator {
  text(text: string): ComponentChildren;
  code(code: string): ComponentChildren;
}

const plain: Decorator = { text: (text) => text, code: (code) => <code>{code}</code> };

/** A layout that adds to the prose below it gives a maker of decorators. Each passage gets its own. */
export const Decorating = createContext((): Decorator => plain);

interface MarkdownProps {
  text: string;
  /** The start of the same passage, which is drawn elsewhere. */
  earlier?: string;
}

/** Stories come from anyone, so they become elements here and never pass through innerHTML. */
export function Markdown({ text, earlier = "" }: MarkdownProps): JSX.Element {
  const tokens = useCached(() => Lexer.lex(text), [text]);
  const decorator = useContext(Decorating)();
  decorator.text(earlier);
  return <div class="prose">{draw(tokens, true, decorator)}</div>;
}

/** For a title inside a button, where a link cannot go. */
export function InlineMarkdown({ text }: { text: string }): JSX.Element {
  return <>{useCached(() => draw(Lexer.lexInline(text), false, plain), [text])}</>;
}

function draw(tokens: Token[], links: boolean, decorator: Decorator): ComponentChildren[] {
  return tokens.map((token) => drawToken(token as MarkedToken, links, decorator));
}

function drawToken(token: MarkedToken, links: boolean, decorator: Decorator): ComponentChildren {
  // A link cannot hold another control.
  const inner = token.type === "link" || token.type === "image" ? plain : decorator;
  const inside = "tokens" in token && token.tokens ? draw(token.tokens, links, inner) : undefined;
  switch (token.type) {
    case "paragraph":
    case "heading":
      return <p>{inside}</p>;
    case "blockquote":
      return <blockquote>{inside}</blockquote>;
    case "strong":
      return <strong>{inside}</strong>;
    case "em":
      return <em>{inside}</em>;
    case "del":
      return <del>{inside}</del>;
    case "codespan":
      return decorator.code(token.text);
    case "code":
      return <pre>{token.text}</pre>;
    case "table":
      return <pre>{token.raw}</pre>;
    case "br":
      return <br />;
    case "list": {
      const items = draw(token.items, links, decorator);
      return token.ordered ? <ol start={token.start || 1}>{items}</ol> : <ul>{items}</ul>;
    }
    case "list_item":
      return <li>{inside}</li>;
    case "link":
    case "image":
      // An image becomes a link too: the page makes no outside request.
      return links && /^(https?:|mailto:|#)/i.test(token.href) ? (
        <a href={token.href} target={token.href.startsWith("#") ? undefined : "_blank"} rel="noreferrer">
          {inside}
        </a>
      ) : (
        inside
      );
    case "text":
    case "escape":
      return inside ?? decorator.text(token.text);
    case "space":
    case "hr":
    case "def":
      return null;
    default:
      return token.raw;
  }
}
