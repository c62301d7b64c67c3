// The build's own steps. Most turn the player into a script to embed, or into one offline file.
import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import type { Plugin, Rolldown } from "vite";

const chunksOf = (bundle: Rolldown.OutputBundle): Rolldown.OutputChunk[] =>
  Object.values(bundle).filter((file) => file.type === "chunk");

/** The player adopts its styles from a string: a shadow root does not see the page's, and a policy may refuse a link. */
export function inlineStyles(): Plugin {
  const placeholder = (name: string): RegExp => new RegExp(`(["'\`])@@${name}@@\\1`);
  return {
    name: "inline-styles",
    enforce: "post",
    // The styles end up in a chunk, so its hashed name must change with them.
    augmentChunkHash() {
      const sheets = [...this.getModuleIds()].filter((id) => id.endsWith(".css")).sort();
      return sheets.reduce((hash, id) => hash.update(readFileSync(id)), createHash("sha256")).digest("hex");
    },
    generateBundle(_, bundle) {
      const chunks = chunksOf(bundle);
      const first = chunks.find(({ code }) => placeholder("STYLES").test(code))?.viteMetadata?.importedCss;
      const styles = { STYLES: "", LATER_STYLES: "" };
      for (const [name, file] of Object.entries(bundle)) {
        if (file.type !== "asset" || !name.endsWith(".css")) continue;
        styles[chunks.length === 1 || first?.has(name) ? "STYLES" : "LATER_STYLES"] += String(file.source);
        delete bundle[name];
      }
      if (styles.STYLES === "") this.error("the player has no styles, or no place for them");
      for (const chunk of chunks) {
        chunk.viteMetadata?.importedCss.clear();
        for (const [name, css] of Object.entries(styles)) {
          chunk.code = chunk.code.replace(placeholder(name), () => JSON.stringify(css));
        }
      }
    },
  };
}

/** Writes the files whose names never change, with `@@ENTRY@@` replaced by that entry's hashed name. */
export function emitLoader(...templates: string[]): Plugin {
  return {
    name: "emit-loader",
    enforce: "post",
    generateBundle(_, bundle) {
      const named = (_: string, entry: string): string =>
        chunksOf(bundle).find(({ name, isEntry }) => isEntry && name === entry)?.fileName ?? this.error(`no ${entry}`);
      for (const template of templates) {
        const source = readFileSync(template, "utf8").replaceAll(/@@(\w+)@@/g, named);
        this.emitFile({ type: "asset", fileName: basename(template), source });
      }
    },
  };
}

/** Puts the whole script inside a page, which an export completes with what it is to show. */
export function emitOfflinePage(template: string): Plugin {
  return {
    name: "emit-offline-page",
    enforce: "post",
    generateBundle(_, bundle) {
      // These two would end the script element early, or keep it from ending.
      const script = chunksOf(bundle)[0]?.code.replaceAll(/<(?=\/script|!--)/gi, "\\x3c") ?? this.error("no script");
      for (const name of Object.keys(bundle)) delete bundle[name];
      const source = readFileSync(template, "utf8").replace("/* @@SCRIPT@@ */", () => script);
      this.emitFile({ type: "asset", name: basename(template), source });
    },
  };
}

/** Vite wraps each import() in code that preloads its styles and scripts. The player has no use for that. */
export function plainImports(): Plugin {
  return {
    name: "plain-imports",
    enforce: "pre",
    load: { filter: { id: /vite\/preload-helper/ }, handler: () => "export const __vitePreload = (load) => load();" },
  };
}

/** marked ends by building a default instance, which would keep its HTML renderer, 3.5 KB gzip, in the download. */
export function keepOnlyLexer(): Plugin {
  const ending = /var \w+=new \w+;function \w+\(\w,\w\)\{return \w+\.parse\([\s\S]*[{,]([\w$]+) as Lexer\b[^}]*\};/;
  return {
    name: "keep-only-lexer",
    transform: {
      filter: { id: /marked\.esm\.js$/ },
      handler(code) {
        if (!ending.test(code)) this.warn("marked has changed, so all of it is in the download");
        return code.replace(ending, "export { $1 as Lexer };");
      },
    },
  };
}
