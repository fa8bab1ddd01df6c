// Builds the library (modules and types, by tsc), the verifier's bundle, and the command line (bundled and compiled, so that it starts quickly).
import { execFileSync } from "node:child_process";
import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { join, parse } from "node:path";
import { build } from "esbuild";
import { nativePackages } from "./native-packages.js";
import { writeNotices } from "./notices.js";
import { buildPortable } from "./portable.js";
import { warm } from "./warm.js";

const require = createRequire(import.meta.url);
const { dependencies, optionalDependencies, version } = JSON.parse(readFileSync("package.json", "utf8"));
const neededAtStart = ["valibot", "lru-cache", "@noble/ed25519", "@noble/hashes", "@exodus/bytes"];
/** Only the command line uses these, and seldom, so each is a bundle of its own beside it. */
const loadedLater = { inquirer: "inquirer", "graphql/language/parser.js": "graphql" };
/** Cosmiconfig names these in loaders that are never used. */
const neverLoaded = ["typescript", "import-fresh", "parse-json"];
const ENTRIES = "src/cli/framework/entry";

const bundleWith = (packages) => ({
  outdir: "dist/cli",
  bundle: true,
  metafile: true,
  platform: "node",
  target: "node20",
  external: [...Object.keys({ ...dependencies, ...optionalDependencies }), ...neverLoaded].filter(
    (name) => !packages.includes(name),
  ),
});

/** Loads these parts of Node when one of their exports is first used, which in most runs is never. */
const lazyBuiltins = {
  name: "lazy-builtins",
  setup({ onResolve, onLoad }) {
    onResolve(
      { filter: /^node:(child_process|net|os|readline|stream\/consumers|tls|tty|timers\/promises)$/ },
      ({ path, namespace }) => (namespace === "lazy" ? { path, external: true } : { path, namespace: "lazy" }),
    );
    onLoad({ filter: /^/, namespace: "lazy" }, ({ path }) => {
      const getters = Object.keys(require(path)).map((name) => `get ${name}() { return require("${path}").${name} }`);
      return { contents: `module.exports = { ${getters} };` };
    });
  },
};

/** lru-cache would load Node's timers and diagnostics, for expiry times and metrics that are never used. */
const plainCache = {
  name: "plain-cache",
  setup({ onLoad }) {
    onLoad({ filter: /lru-cache.dist.esm.node.index\.min\.js$/ }, ({ path }) => ({
      contents: `const performance = Date;${readFileSync(join(path, "../../browser/index.min.js"), "utf8")}`,
    }));
  },
};

/** Chalk would look at the terminal as it loads. It is always told how many colours to use. */
const noColourSearch = {
  name: "no-colour-search",
  setup({ onLoad }) {
    onLoad({ filter: /chalk.*supports-color.index\.js$/ }, () => ({ contents: "export default {};" }));
  },
};

/** Loads the shell parser when the first line is read. Most tokens have no rule on one. */
const lazyShellParser = {
  name: "lazy-shell-parser",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^unbash$/ }, ({ path, namespace }) =>
      namespace === "shell" ? undefined : { path, namespace: "shell" },
    );
    onLoad({ filter: /^/, namespace: "shell" }, () => ({
      contents: 'export const parse = (line) => require("unbash").parse(line);',
      resolveDir: ".",
    }));
  },
};

/** Only the main bundle sets an agent up or starts one. */
const noAgentSetUp = {
  name: "no-agent-set-up",
  setup({ onLoad }) {
    onLoad({ filter: /agents.[\w-]+.inside.index\.ts$/ }, () => ({ contents: "export const inside = {};" }));
    onLoad({ filter: /agents.[\w-]+.setup\.ts$/ }, () => ({ contents: "export const setup = {};" }));
  },
};

const ownBundles = {
  name: "own-bundles",
  setup({ onResolve }) {
    onResolve({ filter: /^(?:inquirer|graphql)/ }, ({ path }) => ({
      path: `./${loadedLater[path]}.mjs`,
      external: true,
    }));
  },
};

/** What each bundle holds, for the licences that must go with it. */
const bundled = [];

/** A module that has its packages inside it. Some of them are CommonJS, and need a `require`. */
async function buildModule(entry, outfile) {
  const js =
    'import { createRequire as requireFrom } from "node:module"; const require = requireFrom(import.meta.url);';
  const options = { ...bundleWith(neededAtStart), outdir: undefined, outfile, format: "esm", banner: { js } };
  bundled.push(await build({ ...options, entryPoints: [entry] }));
}

const escaped = (character) =>
  character.replace(/./gs, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

async function buildCommand(name) {
  const { outputFiles, metafile } = await build({
    // Nearly every hook reads a shell line.
    ...bundleWith(name === "hook" ? [...neededAtStart, "unbash"] : neededAtStart),
    entryPoints: [`${ENTRIES}/${name}.ts`],
    // Node starts CommonJS sooner than a module, and reads less once the spaces are gone. Names stay, for stack traces.
    format: "cjs",
    minifyWhitespace: true,
    minifySyntax: true,
    define: { TRUSTCHAIN_VERSION: JSON.stringify(version), "import.meta.url": "BUNDLE.url" },
    banner: {
      js: '"use strict"; const BUNDLE = { get url() { return require("node:url").pathToFileURL(__filename).href } };',
    },
    plugins: [
      lazyBuiltins,
      nativePackages,
      plainCache,
      noColourSearch,
      lazyShellParser,
      ownBundles,
      ...(name === "hook" ? [noAgentSetUp] : []),
    ],
    write: false,
  });
  bundled.push({ metafile });
  // Code that comes from a cache cannot call `import()`, so an ordinary module does that for it.
  const text = outputFiles[0].text.replace(/\bimport(?=\("[\w@:/.-]+"\))/g, 'require("./import.cjs")');
  // One other character would make V8 keep the whole source at twice the size. Esbuild leaves them in regular expressions.
  writeFileSync(`dist/cli/${name}.cjs`, text.replace(/\P{ASCII}/gu, escaped));
}

const cliOnly = process.argv.includes("--cli");

rmSync(cliOnly ? "dist/cli" : "dist", { recursive: true, force: true });
await buildModule("src/audit/check/signature-worker.ts", "dist/cli/signature-worker.js");
await buildModule("inquirer", "dist/cli/inquirer.mjs");
// Its `.js` twin is CommonJS, whose bundle would have only a default export.
await buildModule("graphql/language/parser.mjs", "dist/cli/graphql.mjs");
bundled.push(await buildPortable());
writeFileSync("dist/cli/import.cjs", "module.exports = (name) => import(name);\n");
for (const entry of readdirSync(ENTRIES)) await buildCommand(parse(entry).name);
try {
  warm();
} catch (error) {
  console.warn(`warning: the commands will start more slowly, since they could not be run here: ${error.message}`);
}
if (!cliOnly) {
  const tsc = [require.resolve("typescript/bin/tsc"), "--project", "scripts/tsconfig.library.json"];
  execFileSync(process.execPath, tsc, { stdio: "inherit" });
  await buildModule("src/system/yaml-loader.ts", "dist/lib/system/yaml-loader.js");
  writeNotices(bundled, "dist/THIRD-PARTY-LICENSES.txt");
}
