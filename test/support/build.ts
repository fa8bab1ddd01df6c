/** The tests run the built command and import the built package, so both are built first. */
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

export const BUNDLES = { all: "all.cjs", verify: "verify.cjs" };

const inDist = (path: string) => fileURLToPath(new URL(`../../dist/${path}`, import.meta.url));

export const bundleFile = (name: string) => inDist(`cli/${name}`);

/** The same bundle as the body of a function, so that in-process.ts can compile it once and run it many times. */
export const wrappedFile = (name: string) => inDist(`test/${name}`);

export function setup() {
  execFileSync(process.execPath, ["scripts/build.js", "--cli"], { stdio: "inherit" });
  // The library's modules without their type declarations, which would take tsc many seconds.
  buildSync({ entryPoints: ["src/**/*.ts"], outbase: "src", outdir: inDist("lib"), format: "esm", target: "node20" });
  for (const name of Object.values(BUNDLES)) {
    const body = readFileSync(bundleFile(name), "utf8");
    mkdirSync(dirname(wrappedFile(name)), { recursive: true });
    writeFileSync(
      wrappedFile(name),
      `module.exports = (process, module, require, __filename, __dirname) => {${body}\n};`,
    );
  }
}
