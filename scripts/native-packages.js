// Node takes longer to load the small files of a package that has a binary than trustchain takes to give a verdict.
// So the package's public entry is bundled, and runs as if it lay where the package is installed.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, relative } from "node:path";
import { build } from "esbuild";

const require = createRequire(import.meta.url);
const NAME = /^(?:sodium-native|@photostructure\/sqlite)$/;
const LAZY_LOAD = /createRequire\(import\.meta\.url\)(?=\(\s*"(?:sodium-native|@photostructure\/sqlite)")/g;

/** sodium-native calls `assert` on its arguments. Node's is loaded only to fail. */
const lazyAssert = {
  name: "lazy-assert",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: /^assert$/ }, ({ path }) => ({ path, namespace: "lazy" }));
    onLoad({ filter: /^/, namespace: "lazy" }, () => ({
      contents: 'module.exports = (holds, message) => holds || require("node:assert")(holds, message);',
    }));
  },
};

/**
 * The bundled code belongs to one release's binary, so any other release is loaded as usual.
 * The package's folder is looked for by name, since reading its `exports` would load Node's resolver of modules.
 */
async function moduleFor(name) {
  const manifest = require.resolve(`${name}/package.json`);
  const entry = require.resolve(name);
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    platform: "node",
    format: "cjs",
    minify: true,
    plugins: [lazyAssert],
    write: false,
  });
  return `
    const { existsSync } = require("node:fs");
    const { createRequire } = require("node:module");
    const { dirname, join } = require("node:path");
    const name = ${JSON.stringify(name)};
    const load = createRequire(__filename);
    const start = (require, module, exports, __filename, __dirname) => { ${outputFiles[0].text} };
    const manifest = load.resolve.paths(name).map((modules) => join(modules, name, "package.json")).find(existsSync);
    if (manifest && load(manifest).version === ${JSON.stringify(require(manifest).version)}) {
      const entry = join(dirname(manifest), ${JSON.stringify(relative(dirname(manifest), entry))});
      start(createRequire(entry), module, exports, entry, dirname(entry));
    } else {
      module.exports = load(name);
    }`;
}

export const nativePackages = {
  name: "native-packages",
  setup({ onResolve, onLoad }) {
    onResolve({ filter: NAME }, ({ path }) => ({ path, namespace: "native" }));
    onLoad({ filter: NAME, namespace: "native" }, async ({ path }) => ({ contents: await moduleFor(path) }));
    // The source loads them through `createRequire`, which the bundler cannot follow.
    onLoad({ filter: /\.ts$/ }, ({ path }) => {
      const source = readFileSync(path, "utf8");
      const contents = source.replace(LAZY_LOAD, "require");
      return contents === source ? undefined : { contents, loader: "ts" };
    });
  },
};
