// Runs one command as bin/trustchain.js would, and adds all that V8 compiled for it to the bundle's cache.
import { readFileSync, writeFileSync } from "node:fs";
import { bundleFor, cached, cacheOf, checksum, compile, start } from "../bin/load.js";

const file = bundleFor(process.argv[2]);
const source = readFileSync(file);
const script = cached(file) ?? compile(file, source);

process.on("exit", () => {
  const code = script.createCachedData();
  const head = Buffer.alloc(8);
  head.writeDoubleLE(checksum(source, code));
  writeFileSync(cacheOf(file), Buffer.concat([head, code]));
});
start(file, script);
