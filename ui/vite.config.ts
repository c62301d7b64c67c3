import { existsSync, readdirSync, statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { defineConfig, type UserConfig } from "vite";
import { emitLoader, emitOfflinePage, inlineStyles, keepOnlyLexer, plainImports } from "./plugins.ts";

const assets = "../static/site/assets";
const offlinePage = existsSync(assets) ? readdirSync(assets).find((name) => name.startsWith("offline-")) : "";
const source = (file: string): string => fileURLToPath(new URL(`src/embed/${file}`, import.meta.url));

/** The site is three builds into one folder, made in this order. Files that they share get the same hashed name. */
const parts: Record<string, UserConfig> = {
  offline: {
    plugins: [inlineStyles(), emitOfflinePage("../static/offline.html")],
    build: {
      cssCodeSplit: false,
      modulePreload: false,
      rolldownOptions: { input: source("offline.ts"), output: { format: "iife" }, checks: { emptyImportMeta: false } },
    },
  },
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
    OFFLINE_PAGE: JSON.stringify(`assets/${offlinePage}`),
  },
  // A strict policy refuses data: URLs.
  build: { outDir: "site", emptyOutDir: false, assetsInlineLimit: 0, ...parts[mode]?.build },
  worker: { format: "iife" },
}));
