import { existsSync, readdirSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { defineConfig, type UserConfig } from "vite";
import { emitLoader, emitOfflinePage, inlineStyles, keepOnlyLexer, plainImports } from "./plugins.ts";

const assets = "../static/site/assets";
/** The template of an offline page, which an earlier part has built. */
const template = (page: string): string => {
  const names = existsSync(assets) ? readdirSync(assets) : [];
  return JSON.stringify(`assets/${names.find((name) => name.startsWith(`${page}-`) && name.endsWith(".html"))}`);
};
const source = (file: string): string => fileURLToPath(new URL(`src/embed/${file}`, import.meta.url));

/** A page that holds its whole script. */
const offlinePart = (page: string, script: string): UserConfig => ({
  plugins: [inlineStyles(), emitOfflinePage(`../static/${page}.html`)],
  build: {
    cssCodeSplit: false,
    modulePreload: false,
    rolldownOptions: { input: source(script), output: { format: "iife" }, checks: { emptyImportMeta: false } },
  },
});

/** The site is four builds into one folder, made in this order. Files that they share get the same hashed name. */
const parts: Record<string, UserConfig> = {
  offline: offlinePart("offline", "offline.ts"),
  inspection: offlinePart("inspection", "inspection.tsx"),
  player: {
    plugins: [plainImports(), inlineStyles(), emitLoader("../static/embed.js", "../static/embed.html")],
    build: {
      modulePreload: false,
      rolldownOptions: {
        input: { player: source("player.ts"), frame: source("frame.ts") },
        preserveEntrySignatures: "allow-extension",
      },
    },
  },
  page: {},
};

export default defineConfig(({ mode }) => ({
  root: "../static",
  base: "./",
  publicDir: false,
  cacheDir: "../ui/node_modules/.vite",
  plugins: [keepOnlyLexer(), parts[mode]?.plugins],
  define: {
    ENGINE_BYTES: statSync("src/generated/engine.wasm").size,
    OFFLINE_PAGE: template("offline"),
    INSPECTION_PAGE: template("inspection"),
  },
  // A strict policy refuses data: URLs.
  build: { outDir: "site", emptyOutDir: false, assetsInlineLimit: 0, ...parts[mode]?.build },
  worker: { format: "iife" },
}));
