// Builds the library (modules and types, by tsc) and the command line (bundled, so that it starts quickly).
import { execFileSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { build } from "esbuild";

const { dependencies, optionalDependencies, version } = JSON.parse(readFileSync("package.json", "utf8"));
const neededAtStart = ["commander", "chalk", "valibot", "@noble/ed25519", "@noble/hashes", "@exodus/bytes"];

const cliOnly = process.argv.includes("--cli");

rmSync(cliOnly ? "dist/cli" : "dist", { recursive: true, force: true });
const bundle = {
  outdir: "dist/cli",
  bundle: true,
  platform: "node",
  target: "node20",
  external: Object.keys({ ...dependencies, ...optionalDependencies }).filter((name) => !neededAtStart.includes(name)),
};
// Node starts CommonJS sooner than a module, and parses less once the spaces are gone. Names stay, for stack traces.
await build({
  ...bundle,
  entryPoints: ["src/cli/framework/entry/*.ts"],
  format: "cjs",
  outExtension: { ".js": ".cjs" },
  minifyWhitespace: true,
  minifySyntax: true,
  define: { TRUSTCHAIN_VERSION: JSON.stringify(version), "import.meta.url": "BUNDLE_URL" },
  banner: { js: '"use strict"; const BUNDLE_URL = require("node:url").pathToFileURL(__filename).href;' },
});
await build({ ...bundle, entryPoints: ["src/audit/check/signature-worker.ts"], format: "esm" });
if (!cliOnly)
  execFileSync(process.execPath, [createRequire(import.meta.url).resolve("typescript/bin/tsc")], { stdio: "inherit" });
