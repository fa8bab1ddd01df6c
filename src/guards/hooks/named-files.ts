/** The files that a shell line's words may name. For a line that is not literal, this is only a best effort. */

import { readdirSync, realpathSync } from "node:fs";
import { resolve } from "node:path";
import { Refusal } from "../../core/base/refusal.js";
import { globTest, segmented } from "../../core/caveats/rules/glob.js";
import { commandsIn } from "../../core/shell/literal.js";
import { fromFolder } from "./calls.js";

const MOST_NAMES = 10_000;

/** Stands after the last word of a command. No word can hold a NUL. */
const END = "\0";

/** Where a line cannot be read exactly, it is split at all that could end a word, once quotes are gone. */
function roughWords(line: string): string[] {
  const expanded = line.replace(/\$\{?(\w+)\}?/g, (written, name: string) => process.env[name] ?? written);
  const quoted = [...expanded.matchAll(/'([^']*)'|"([^"]*)"/g)].map(([, single, double]) => single ?? double ?? "");
  const commands = expanded.replace(/['"\\]/g, "").split(/[\n;&|()`]+/);
  return [...quoted, ...commands.flatMap((command) => [...(command.match(/[^\s<>{},]+/g) ?? []), END])];
}

/** A name may also stand inside a word, as in `--file=NAME`, `-rfNAME`, `HEAD:NAME`, `:(top)NAME` and `@NAME`. */
function namesIn(word: string): string[] {
  const letters = /^-(\w{1,8})/.exec(word)?.[1] ?? "";
  return [
    word,
    word.replace(/^[^=]*=/s, ""),
    word.replace(/^[^:]*:/s, ""),
    word.replace(/^.*:(?:\([^)]*\)|\/)?/s, ""),
    ...[...letters].map((_, at) => word.slice(at + 2)),
    word.replace(/^[^@]*@/s, ""),
  ];
}

/** The files that a glob in one or more of a path's segments stands for. */
function expand(path: string): string[] {
  return path
    .split("/")
    .slice(1)
    .reduce(
      (folders, segment) => {
        if (!/[*?[]/.test(segment)) return folders.map((folder) => `${folder}/${segment}`);
        const fits = globTest(segmented(segment.replace(/\[[^\]]*\]|\?/g, "*")));
        const isShown = (name: string): boolean =>
          fits(segmented(name)) && (segment.startsWith(".") || !name.startsWith("."));
        return folders
          .flatMap((folder) =>
            entriesOf(`${folder}/`)
              .filter(isShown)
              .map((name) => `${folder}/${name}`),
          )
          .slice(0, MOST_NAMES + 1);
      },
      [""],
    );
}

function entriesOf(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    // The shell would find nothing there either.
    return [];
  }
}

/** Where the rest of a line may run, because of the word at this place. */
function foldersAfter(words: readonly string[], at: number): string[] {
  const word = words[at] as string;
  const joined = /^(?:-C|--(?:cwd|prefix|directory|chdir)=)(.+)/s.exec(word)?.[1];
  if (joined) return [joined];
  if (!/^(?:cd|pushd|-C|--cwd|--prefix|--directory|--chdir)$/.test(word)) return [];
  let next = at + 1;
  while (/^-[-LPe@n]+$/.test(words[next] ?? "")) next++;
  const operand = words[next] ?? END;
  if (operand === "-") return [process.env.OLDPWD ?? "."];
  return operand !== END ? [operand] : word === "cd" ? ["~"] : [];
}

/** A shell's `cd` takes `link/..` to the link's parent, and other programs take it to its target's. */
function readingsOf(folder: string): string[] {
  try {
    return [resolve(folder), realpathSync.native(folder)];
  } catch {
    // The line itself may make it.
    return [resolve(folder)];
  }
}

export interface NamedFile {
  readonly word: string;
  /** Absolute, with any `..` still in it. */
  readonly path: string;
  /** Whether the line may make the file, if it is not there. */
  readonly mayBeMade: boolean;
}

export function filesNamedIn(line: string, cwd: string): NamedFile[] {
  const commands = commandsIn(line);
  // A program's bare name is looked for on PATH, and names no file here.
  const words =
    commands?.flatMap(([program = "", ...rest]) => [
      ...(/\/|^(?:cd|pushd)$/.test(program) ? [program] : []),
      ...rest,
      END,
    ]) ?? roughWords(line);
  const mayBeMade =
    !commands ||
    commands.some(([program = ""]) => /(?:^|\/)(?:touch|cp|mv|ln|tee|install|dd|mkdir|rsync)$/.test(program));
  const folders = new Set([cwd]);
  const files = new Map<string, NamedFile>();
  words.forEach((word, at) => {
    const names = new Set(namesIn(word).filter((name) => name !== "" && name.length < 4096 && !name.includes("\0")));
    for (const path of [...names].flatMap((name) => [...folders].map((folder) => fromFolder(folder, name)))) {
      for (const found of commands ? [path] : [path, ...expand(path)])
        files.set(found, { word, path: found, mayBeMade });
    }
    for (const name of foldersAfter(words, at))
      for (const folder of [...folders].flatMap((from) => readingsOf(fromFolder(from, name)))) folders.add(folder);
    if (files.size + folders.size > MOST_NAMES)
      throw new Refusal("too_large", `the command names more than ${MOST_NAMES} files`);
  });
  return [...files.values()];
}
