/** Where a path leads on this machine, whether or not its last parts exist yet. */
import { lstatSync, readdirSync, readlinkSync, realpathSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";

const MOST_LINKS = 40;

/** Undefined where there is no such thing. Any other failure is thrown, since the answer is then unknown. */
function ifThere<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch (error) {
    if (["ENOENT", "ENOTDIR", "EINVAL"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

/** Asks without making an error, which costs more than the question. False where it cannot tell. */
function isMissing(path: string): boolean {
  try {
    return lstatSync(path, { throwIfNoEntry: false }) === undefined;
  } catch {
    return false;
  }
}

/** Some servers trim a name, or open an entry that differs from it only in Unicode form, as the reference server does. */
const loosely = (name: string): string => name.normalize("NFC").trim();

export class RealPaths {
  /** Each folder's entries, by their loose names. */
  private readonly listings = new Map<string, Map<string, string[]>>();
  private detours = 0;

  /** Every place that a server may take an absolute path to mean. The first is where the system would go. */
  of(path: string): string[] {
    this.detours = 0;
    return this.follow(path);
  }

  /**
   * An absolute path with each name in the Unicode form that the disk has. A name stays as it is written if it is there
   * in that form, is not there in any, or could mean two entries.
   */
  spelling(path: string): string {
    const found: string[] = [];
    for (const name of path.split("/")) {
      const entries = /\P{ASCII}/u.test(name) ? this.entries(`${found.join("/")}/`).get(loosely(name)) : undefined;
      const [only, another] = entries?.filter((entry) => entry.normalize() === name.normalize()) ?? [];
      found.push(only !== undefined && another === undefined ? only : name);
    }
    return found.join("/");
  }

  private follow(path: string): string[] {
    const real = isMissing(path) ? undefined : ifThere(() => realpathSync.native(path));
    if (real !== undefined) return [real];
    const name = basename(path);
    return this.follow(dirname(path)).flatMap((folder) => {
      const place = join(folder, name);
      const target = isMissing(place) ? undefined : ifThere(() => readlinkSync(place));
      if (target !== undefined) return this.detour(isAbsolute(target) ? target : `${folder}/${target}`);
      const twins = this.entries(folder).get(loosely(name)) ?? [];
      if (twins.includes(name)) return [place];
      return [place, ...twins.flatMap((twin) => this.detour(join(folder, twin)))];
    });
  }

  private detour(path: string): string[] {
    if (++this.detours > MOST_LINKS) throw new Error("too many symbolic links");
    return this.follow(path);
  }

  private entries(folder: string): Map<string, string[]> {
    let entries = this.listings.get(folder);
    if (entries) return entries;
    entries = new Map();
    for (const name of ifThere(() => readdirSync(folder)) ?? []) {
      entries.set(loosely(name), [...(entries.get(loosely(name)) ?? []), name]);
    }
    this.listings.set(folder, entries);
    return entries;
  }
}
