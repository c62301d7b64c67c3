import { defineConfig } from "vite";

export default defineConfig({
  root: "../static",
  base: "./",
  publicDir: false,
  cacheDir: "../ui/node_modules/.vite",
  build: { outDir: "site", emptyOutDir: true },
  worker: { format: "es" },
});
