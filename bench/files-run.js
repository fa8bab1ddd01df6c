// Counts the source files in which one hook call, and one audit, run a function: what a reader must open to follow them.
// Usage: node bench/files-run.js [CHECKOUT] [--list]
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { buildSync } from "esbuild";

const GRANT = `version: 1
allow:
  - { actions: [shell], where: "command runs git status" }
`;

const { values, positionals } = parseArgs({ options: { list: { type: "boolean" } }, allowPositionals: true });
const checkout = resolve(positionals[0] ?? ".");
const folder = mkdtempSync(join(tmpdir(), "trustchain-files-"));
const cwd = join(folder, "project");

function trustchain(line, input = "", coverage = undefined) {
  const bundle = join(folder, line.startsWith("hook ") ? "hook.mjs" : "all.mjs");
  const env = { TRUSTCHAIN_HOME: join(folder, "home"), NODE_V8_COVERAGE: coverage };
  execFileSync(process.execPath, [bundle, ...line.split(" ")], { cwd, env, input, stdio: "pipe" });
  return bundle;
}

/** A bundle that is not minified names each file in a comment, and names the function that loads a file after it. */
function filesRunBy(line, input) {
  const coverage = mkdtempSync(join(folder, "coverage-"));
  const bundle = trustchain(line, input, coverage);
  const starts = [...readFileSync(bundle, "utf8").matchAll(/^\/\/ (src\/\S+)$/gm)];
  const files = readdirSync(coverage)
    .flatMap((name) => JSON.parse(readFileSync(join(coverage, name), "utf8")).result)
    .filter(({ url }) => url.endsWith(bundle))
    .flatMap(({ functions }) => functions)
    .filter(({ functionName, ranges }) => ranges[0].count > 0 && !functionName.startsWith("src/"))
    .map(({ ranges }) => starts.findLast(({ index }) => index < ranges[0].startOffset)?.[1]);
  return [...new Set(files)].filter(Boolean).sort();
}

function report(what, files) {
  console.log(`${what} runs code in ${files.length} files`);
  if (values.list) for (const file of files) console.log(`  ${file}`);
}

const event = (id) =>
  JSON.stringify({
    hook_event_name: "PreToolUse",
    session_id: "count",
    tool_use_id: id,
    cwd,
    tool_name: "Bash",
    tool_input: { command: "git status" },
  });

try {
  buildSync({
    absWorkingDir: checkout,
    entryPoints: ["all", "hook"].map((name) => `src/cli/framework/entry/${name}.ts`),
    outdir: folder,
    outExtension: { ".js": ".mjs" },
    bundle: true,
    platform: "node",
    format: "esm",
    packages: "external",
    define: { TRUSTCHAIN_VERSION: '"0"' },
  });
  symlinkSync(join(checkout, "node_modules"), join(folder, "node_modules"));
  mkdirSync(cwd);
  writeFileSync(join(cwd, "grant.yaml"), GRANT);
  trustchain("keygen root --no-passphrase");
  trustchain("keygen coder --no-passphrase");
  trustchain("delegate --key root --to coder --grant grant.yaml -o coder.token");
  const hook = "hook claude-code --token coder.token --root root";
  // A token's first call also records its grant.
  trustchain(hook, event("first"));
  report("One hook call", filesRunBy(hook, event("second")));
  report("One audit", filesRunBy("audit --root root"));
} finally {
  rmSync(folder, { recursive: true, force: true });
}
