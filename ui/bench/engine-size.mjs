// Prints the engine's size as built, and as `make dist` packs it.
import { readFileSync } from "node:fs";
import { brotliCompressSync, constants, gzipSync } from "node:zlib";

const engine = readFileSync(process.argv[2] ?? new URL("../src/generated/engine.wasm", import.meta.url));
const gzip = gzipSync(engine, { level: 9 });
const brotli = brotliCompressSync(engine, { params: { [constants.BROTLI_PARAM_LGWIN]: 24 } });
console.log(`engine.wasm: ${engine.length} bytes raw, ${gzip.length} with gzip, ${brotli.length} with brotli`);
