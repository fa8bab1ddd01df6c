/**
 * The runtime's command for bubblewrap, with what its settings cannot say: a home that lasts, links, hidden folders that
 * refuse writes, and a writable folder inside a read-only one. The package is pinned, and any other shape is refused.
 */

import { readFileSync } from "node:fs";
import { dirname } from "node:path";
import { Refusal } from "../../../core/base/refusal.js";
import type { Mounts } from "../boundary/mounts.js";
import { depthOf, entryAt, type SymbolicLink } from "../boundary/paths.js";
import { TEMPORARY_FOLDERS } from "../boundary/system.js";
import type { Bind } from "../home.js";

type Option = readonly string[];

const OPERANDS: Readonly<Record<string, number>> = {
  ...{ "--new-session": 0, "--die-with-parent": 0, "--unshare-net": 0, "--unshare-pid": 0, "--unshare-user": 0 },
  ...{ "--cap-drop": 1, "--cap-add": 1, "--unsetenv": 1, "--dev": 1, "--proc": 1, "--tmpfs": 1, "--args": 1 },
  ...{ "--setenv": 2, "--bind": 2, "--ro-bind": 2 },
};

const unexpected = (what: string): Refusal =>
  new Refusal("sandbox_unavailable", `the sandbox runtime gave a command that trustchain does not know: ${what}`, {
    hint: "install trustchain again, with the runtime's release that it names",
  });

/** Undoes the runtime's quoting. */
function wordsOf(line: string): string[] {
  const words = line.match(/(?:[^ '"]+|'[^']*'|"'")+/g) ?? [];
  return words.map((word) => word.replace(/'([^']*)'|"(')"/g, "$1$2"));
}

export interface Wrapped {
  readonly options: readonly Option[];
  readonly command: readonly string[];
  /** The variables that lead the program to the proxy. */
  readonly env: Readonly<Record<string, string>>;
}

export function readWrapped(line: string): Wrapped {
  const all = wordsOf(line);
  // A long list of mounts comes in a file, which a shell in front opens.
  const file = all[3] === "srt-args" ? all[4] : undefined;
  const words = all.slice(file ? 6 : 1);
  const options: Option[] = [];
  for (let name = words.shift() ?? ""; name !== "--"; name = words.shift() ?? "") {
    const count = OPERANDS[name];
    if (count === undefined) throw unexpected(name);
    const operands = words.splice(0, count);
    if (name === "--args")
      words.unshift(
        ...readFileSync(file ?? "", "utf8")
          .split("\0")
          .slice(0, -1),
      );
    else options.push([name, ...operands]);
  }
  if (!words.at(-1)?.includes("/apply-seccomp"))
    throw new Refusal("sandbox_unavailable", `the sandbox cannot close the machine's sockets on ${process.arch}`, {
      hint: "it needs x64 or arm64; to guard an agent with no sandbox, give trustchain init the flag --no-sandbox",
    });
  const env = Object.fromEntries(
    options.filter(([name]) => name === "--setenv").map(([, name, value]) => [name, value]),
  );
  return { options: options.filter(([name]) => name !== "--setenv"), command: words, env };
}

const isMount = ([name]: Option): boolean => name === "--bind" || name === "--ro-bind" || name === "--tmpfs";
const placeOf = (option: Option): string => option.at(-1) as string;

/**
 * Bubblewrap covers parts of root's /proc, and Linux then gives the program's own namespace none: `ps` would show other
 * ids than `kill` takes. A whole one, buried under an empty folder, lifts that.
 */
const WHOLE_PROC: readonly Option[] =
  process.getuid?.() === 0
    ? [
        ["--bind", "/proc", "/dev/.buried/proc"],
        ["--tmpfs", "/dev/.buried"],
      ]
    : [];

export interface Additions {
  readonly mounts: Mounts;
  readonly binds: readonly Bind[];
  readonly links: readonly SymbolicLink[];
}

/** Bubblewrap mounts in order, and a later mount covers an earlier one. So outer places come first. */
export function optionsFor({ options }: Wrapped, { mounts, binds, links }: Additions): string[] {
  // The runtime would share the machine's /tmp/claude with every sandbox.
  const ours = options.filter(
    (option) => !(option[0] === "--bind" && /^(?:\/private)?\/tmp\/claude$/.test(placeOf(option))),
  );
  const start = ours.findIndex(([name]) => name === "--tmpfs");
  const end = ours.findIndex(([name]) => name === "--dev");
  if (start < 0 || end < start || !ours.slice(start, end).every(isMount))
    throw unexpected("its mounts are out of order");

  const hide = (path: string): Option =>
    entryAt(path)?.isDirectory() ? ["--tmpfs", path] : ["--ro-bind", "/dev/null", path];
  const wanted: Option[] = [
    ...ours.slice(start, end),
    ...TEMPORARY_FOLDERS.filter((path) => entryAt(dirname(path)) && !entryAt(path)?.isSymbolicLink()).map((path) => [
      "--tmpfs",
      path,
    ]),
    ...mounts
      .list()
      .map(([path, access]) =>
        access === "hidden" ? hide(path) : [access === "write" ? "--bind" : "--ro-bind", path, path],
      ),
    ...binds.map(({ source, path, isWritable }) => [isWritable ? "--bind" : "--ro-bind", source, path]),
  ];
  const byPlace = new Map(wanted.map((option) => [placeOf(option), option]));
  const isInEmptyFolder = (path: string): boolean =>
    path !== "/" && (byPlace.has(path) ? byPlace.get(path)?.[0] === "--tmpfs" : isInEmptyFolder(dirname(path)));
  for (const { path, target } of links)
    if (!byPlace.has(path) && isInEmptyFolder(dirname(path))) byPlace.set(path, ["--symlink", target, path]);

  const sorted = [...byPlace.values()].sort((a, b) => depthOf(placeOf(a)) - depthOf(placeOf(b)));
  // A write to a hidden folder would succeed, and vanish.
  const emptied = sorted.filter(([name, path = ""]) => name === "--tmpfs" && !TEMPORARY_FOLDERS.includes(path));
  const closing = emptied.map((option) => ["--remount-ro", placeOf(option)]);
  return [...ours.slice(0, start), ...sorted, ...closing, ...ours.slice(end), ...WHOLE_PROC, ["--chdir", "/"]].flat();
}
