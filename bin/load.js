// Runs a bundle of the command line. Compiling one takes longer than its work, so the build leaves V8's compiled code
// beside it. Compiled code is trusted as the program is, and so is never kept outside the package.
const { readFileSync } = require("node:fs");
const Module = require("node:module");
const { join } = require("node:path");
const { Script } = require("node:vm");
const { crc32 } = require("node:zlib");

const FOLDER = join(__dirname, "../dist/cli");

const bundleFor = (command) => join(FOLDER, `${command === "verify" || command === "hook" ? command : "all"}.cjs`);

/** V8 checks only its own version, which many releases of Node share. */
const cacheOf = (file) => `${file}.${process.version}-${process.platform}-${process.arch}.cache`;

/** V8 would take damaged code, or the code of any other source of the same length. So a cache starts with this. */
const checksum = (source, code) => crc32(code, crc32(source));

/** The build writes only ASCII, which is the quickest text to read. */
const compile = (file, source, cachedData) =>
  new Script(`(function (module, require, __filename) {${source.toString("latin1")}\n})`, {
    filename: file,
    cachedData,
  });

/** The bundle as it was compiled, unless the cache is missing, damaged, stale or not for this Node and its flags. */
function cached(file) {
  try {
    const cache = readFileSync(cacheOf(file));
    const source = readFileSync(file);
    const code = cache.subarray(8);
    if (cache.readDoubleLE() !== checksum(source, code)) return undefined;
    const script = compile(file, source, code);
    return script.cachedDataRejected ? undefined : script;
  } catch {
    return undefined;
  }
}

const start = (file, script) => script.runInThisContext()({}, Module.createRequire(file), file);

function run(command) {
  const file = bundleFor(command);
  const script = cached(file);
  if (script) return start(file, script);
  // By default Node would use the temporary folder, where a guarded agent can write.
  Module.enableCompileCache?.(join(FOLDER, "node-cache"));
  require(file);
}

module.exports = { bundleFor, cached, cacheOf, checksum, compile, run, start };
