// Builds `trustchain/verify` as one module that imports nothing. A file that uses Node gives way to its `.portable.ts` twin.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";

const twins = {
  name: "portable-twins",
  setup({ onResolve }) {
    onResolve({ filter: /^\..*\.js$/ }, ({ path, resolveDir }) => {
      const twin = join(resolveDir, path.replace(/\.js$/, ".portable.ts"));
      return existsSync(twin) ? { path: twin } : undefined;
    });
  },
};

export const buildPortable = () =>
  build({
    entryPoints: ["src/verify.ts"],
    outfile: "dist/verify.js",
    bundle: true,
    platform: "browser",
    format: "esm",
    target: "es2023",
    minify: true,
    plugins: [twins],
    metafile: true,
  });
