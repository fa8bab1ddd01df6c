/** Paths that start with `.` for the project or `~` for the home. A token holds them in full. */

import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { basename, dirname, isAbsolute, resolve } from "node:path";
import { attempt, quote } from "../core/base/refusal.js";
import { usage } from "../core/base/usage.js";
import { globTest, segmented } from "../core/caveats/rules/glob.js";
import { checkIsOneRule, checkValue } from "../core/caveats/written/traps.js";
import { parseJson } from "../core/json/parse.js";
import { exists } from "../system/files.js";

/** Where a project keeps its grants and tokens. */
export const OWN_FOLDER = ".trustchain";

const HEAD = /^(?:[^\s=<>,]+(?:, ?[^\s=<>,]+)*:\s+)?(?:optional\s+)?[^\s=<>!~:]+\s+(under|matches|matching)\s+/u;
const FOLDER = /"(?:[^"\\]|\\.)*"|[^,"\s](?:[^,]*[^,\s])?/gs;
const GLOB = /"(?:[^"\\]|\\.)*"|(?<=[\s,])except(?=\s)|[^,"\s](?:(?!\s+except\s|\s*(?:,|$)).)*/gis;
const PLACED = /^[.~](?:\/|$)/;

/** A root that signs for someone else names a folder that is not on its own machine. */
export const realIfThere = (path: string): string => (exists(path) ? realpathSync(path) : resolve(path));

/** The project of a grant file in this folder, where nobody names one. */
export function projectOf(folder: string | undefined): string {
  return folder && basename(folder) === OWN_FOLDER ? dirname(folder) : process.cwd();
}

/** Writes a path as an item of a rule's list, so that it stays text. */
export const itemFor = (path: string): string => (/^[\w./*@+-]*[\w.@+-]$/.test(path) ? path : JSON.stringify(path));

/** The same for `under`, which refuses a bare `*`. */
export const folderItem = (path: string): string => (path.includes("*") ? JSON.stringify(path) : itemFor(path));

function inFull(path: string, project: string, isGlob: boolean): string {
  if (path.startsWith("~") && !isAbsolute(homedir())) throw usage("this user has no home for ~ to stand for");
  const start = realIfThere(path.startsWith("~") ? homedir() : project);
  if (isGlob && start.includes("*"))
    throw usage(`a glob would read the * in ${quote(start)} as a wildcard`, "use under, or rename the folder");
  return `${start.replace(/\/$/, "")}${path.slice(1)}` || "/";
}

/** Resolves the paths of one grant file's rules, and remembers each rule that it changed. */
export class Places {
  readonly resolved = new Map<string, string>();

  /** Without `inGlobs`, a glob such as `./src/**` or `"~/a"` keeps the meaning that it has in a token. */
  constructor(
    private readonly project: string,
    private readonly inGlobs: boolean,
  ) {}

  /** Text that is not a rule on paths is given back, for the rule's own reader to judge. */
  rule(written: string, denies = false): string {
    const text = written.trim();
    const [head, operator] = HEAD.exec(text) ?? [];
    if (!head) return text;
    const isGlob = operator !== "under";
    let isException = false;
    const list = text.slice(head.length).replace(isGlob ? GLOB : FOLDER, (item) => {
      isException ||= isGlob && item.toLowerCase() === "except";
      return this.item(
        denies && isException && this.coversProject(item) ? `./${item}` : item,
        isGlob,
        denies !== isException,
      );
    });
    const full = head + list;
    if (full !== text) this.resolved.set(text, full);
    return full;
  }

  /** An exception for vendored code must not lay open a project that itself lies in a folder of that name. */
  private coversProject(glob: string): boolean {
    if (!this.inGlobs || !glob.startsWith("**/") || !glob.endsWith("/**")) return false;
    return globTest(segmented(glob))(segmented(realIfThere(this.project)));
  }

  private item(item: string, isGlob: boolean, takesAway: boolean): string {
    const isQuoted = item.startsWith('"');
    const path = isQuoted ? attempt(() => parseJson(item)) : item;
    if (typeof path !== "string" || !PLACED.test(path)) return item;
    if (isGlob && !this.inGlobs && (isQuoted || path.startsWith("."))) return item;
    // The rule's reader says what is ambiguous about these, which quotes would hide from it.
    const isAmbiguous = /\s(?:and|or|&&|\|\|)\s/i.test(item) || (isGlob ? /[?[\]{}\\]|\/$/ : /\*$/).test(item);
    if (!isQuoted && isAmbiguous) return item;
    checkValue(isGlob ? "matches" : "under", path.replace(/^~/, "."), isQuoted, takesAway);
    // Once the path is in quotes, a second rule that ran on into it would pass as part of its name.
    checkIsOneRule({ rule: "under", name: "path" }, `path under ${item}`);
    const full = inFull(path, this.project, isGlob);
    return isGlob ? itemFor(full) : folderItem(full);
  }
}

/** An `under` rule with each folder of the project written from `.`, so that it holds in any checkout. */
export function fromProject(rule: string, project: string): string {
  const [head, operator] = HEAD.exec(rule) ?? [];
  if (!head || operator !== "under") return rule;
  const start = realIfThere(project);
  const shortened = (item: string): string => {
    const path = String(item.startsWith('"') ? parseJson(item) : item);
    return `${path}/`.startsWith(`${start}/`) ? folderItem(`.${path.slice(start.length)}`) : item;
  };
  return head + rule.slice(head.length).replace(FOLDER, shortened);
}
