/** The files that a shell line's words may name. For a line that is not literal, this is only a best effort. */

import { existsSync, readdirSync, realpathSync } from "node:fs";
import { basename, resolve } from "node:path";
import { Refusal } from "../../core/base/refusal.js";
import { globTest, segmented } from "../../core/caveats/rules/glob.js";
import { fromFolder } from "./names.js";
import { shellWordsIn } from "./shell-words.js";

const MOST_NAMES = 10_000;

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
  const operand = words[next];
  if (operand === "-") return [process.env.OLDPWD ?? "."];
  return operand !== undefined ? [operand] : word === "cd" ? ["~"] : [];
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

/** The folders that a line may be in. Any `cd` may fail or be undone, so none is ever ruled out. */
class Folders {
  readonly all: Set<string>;
  /** Where the line is if every `cd` so far worked. */
  private last: string;
  /** The last segments of the names that the line may have made so far. */
  readonly made = new Set<string>();

  constructor(cwd: string) {
    this.all = new Set([cwd]);
    this.last = cwd;
  }

  /** A folder that is not there counts only if the line may make it. Otherwise each `cd` would double their number. */
  enter(name: string): void {
    const reached = [...this.all]
      .filter((from) => existsSync(from))
      .flatMap((from) => readingsOf(fromFolder(from, name)));
    for (const folder of reached) if (existsSync(folder) || this.made.has(basename(folder))) this.all.add(folder);
    this.last = resolve(fromFolder(this.last, name));
    this.all.add(this.last);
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
  const folders = new Folders(cwd);
  const files = new Map<string, NamedFile>();
  for (const command of shellWordsIn(line)) {
    const texts = command.map(({ word }) => word);
    for (const [at, { word, mayBeGlob, mayBeMade }] of command.entries()) {
      const names = new Set(namesIn(word).filter((name) => name !== "" && name.length < 4096 && !name.includes("\0")));
      const paths = [...names].flatMap((name) => [...folders.all].map((folder) => fromFolder(folder, name)));
      for (const path of mayBeGlob ? paths.flatMap((one) => [one, ...expand(one)]) : paths)
        if (!files.get(path)?.mayBeMade) files.set(path, { word, path, mayBeMade });
      if (mayBeMade) folders.made.add(basename(word));
      for (const name of foldersAfter(texts, at)) folders.enter(name);
      if (files.size + folders.all.size > MOST_NAMES)
        throw new Refusal("too_large", `the command names more than ${MOST_NAMES} files`);
    }
  }
  return [...files.values()];
}
