// Node takes longer to load the small files of a package that has a binary than trustchain takes to give a verdict.
// So the package's public entry is bundled unchanged, and runs as if it lay where the package is installed.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, relative } from "node:path";
import { build } from "esbuild";

const require = createRequire(import.meta.url);
const NAME = /^(?:sodium-native|@photostructure\/sqlite)$/;
const LAZY_LOAD = /createRequire\(import\.meta\.url\)(?=\(\s*"(?:sodium-native|@photostructure\/sqlite)")/g;

/** The bundled code belongs to one release's binary, so any other release is loaded as usual. */
async function moduleFor(name) {
  const entry = require.resolve(name);
  const manifest = `./${relative(dirname(entry), require.resolve(`${name}/package.json`))}`;
  const { outputFiles } = await build({
    entryPoints: [entry],
    bundle: true,
    platform: "node",
    format: "cjs",
    write: false,
  });
  return `
    const { createRequire } = require("node:module");
    const entry = createRequire(__filename).resolve(${JSON.stringify(name)});
    const load = createRequire(entry);
    const start = (require, module, exports, __filename, __dirname) => { ${outputFiles[0].text} };
    if (load(${JSON.stringify(manifest)}).version === ${JSON.stringify(require(`${name}/package.json`).version)}) {
      start(load, module, exports, entry, require("node:path").dirname(entry));
    } else {
      module.exports = load(entry);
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
