// Writes completions/ and man/ from the command definitions and docs/reference/formats.md.
// With --check it writes nothing, and fails if they are stale. --into names another folder to hold the two.
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseArgs } from "node:util";
import { build } from "esbuild";

const { check, into } = parseArgs({
  options: { check: { type: "boolean" }, into: { type: "string", default: "." } },
}).values;

await build({
  entryPoints: ["scripts/generate/files.js"],
  outfile: "dist/generate.js",
  bundle: true,
  format: "esm",
  platform: "node",
  packages: "external",
});
const { files } = await import("../dist/generate.js").finally(() => rmSync("dist/generate.js"));

const present = ["completions", "man"].flatMap((folder) =>
  existsSync(join(into, folder)) ? readdirSync(join(into, folder)).map((name) => `${folder}/${name}`) : [],
);
const onDisk = (name) => (present.includes(name) ? readFileSync(join(into, name), "utf8") : undefined);
const stale = [...new Set([...present, ...Object.keys(files)])].filter((name) => onDisk(name) !== files[name]);

for (const name of stale) {
  const path = join(into, name);
  if (check) {
    console.error(`${name} is stale: run npm run generate`);
    process.exitCode = 1;
  } else if (name in files) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, files[name]);
  } else {
    rmSync(path);
  }
}
