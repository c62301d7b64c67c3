import { Lexer, type MarkedToken, type Token } from "marked";
import type { ComponentChildren, JSX } from "preact";
import { useCached } from "../shared/use-cached";

/** Stories come from anyone, so they become elements here and never pass through innerHTML. */
export function Markdown({ text }: { text: string }): JSX.Element {
  return <div class="prose">{useCached(() => draw(Lexer.lex(text)), [text])}</div>;
}

/** For a title inside a button, where a link cannot go. */
export function InlineMarkdown({ text }: { text: string }): JSX.Element {
  return <>{useCached(() => draw(Lexer.lexInline(text), false), [text])}</>;
}

function draw(tokens: Token[], links = true): ComponentChildren[] {
  return tokens.map((token) => drawToken(token as MarkedToken, links));
}

function drawToken(token: MarkedToken, links: boolean): ComponentChildren {
  const inside = "tokens" in token && token.tokens ? draw(token.tokens, links) : undefined;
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
      return <code>{token.text}</code>;
    case "code":
      return <pre>{token.text}</pre>;
    case "table":
      return <pre>{token.raw}</pre>;
    case "br":
      return <br />;
    case "list": {
      const items = draw(token.items);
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
      return inside ?? token.text;
    case "space":
    case "hr":
    case "def":
      return null;
    default:
      return token.raw;
  }
}
