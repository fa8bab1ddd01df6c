/** Reading the manual's commands, to run them. */
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { marked } from "marked";
import { expect } from "vitest";
import { PROJECT } from "./cli.js";

export const read = (page: string) => readFileSync(join(PROJECT, page), "utf8");
export const blocks = (page: string, language: string) =>
  marked.lexer(read(page)).flatMap(({ type, lang, text }) => (type === "code" && lang === language ? text : []));
export const commands = (text: string) => text.split(/(?<!\\)\n/);

/** A page's commands as one script, which stops unless each exits 0, or as its `# exit N` says. */
export const scriptOf = (texts: string[]) =>
  texts
    .flatMap(commands)
    .map((line) => line.replace(/^(.*?)\s+# exit (\d+)$/s, "status=0; $1 || status=$$?; test $$status = $2"))
    .join("\n");

/** Runs these blocks of a page as one script, which must pass. */
export async function follow(desk, texts: string[], options = {}) {
  const ran = await desk.sh(`export TMPDIR=${desk.folder}; set -ex\n${scriptOf(texts)}`, options);
  expect(ran.status, ran.stderr).toBe(0);
  return ran;
}
