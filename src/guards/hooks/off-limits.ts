/** The files that an agent is kept from whatever its token says, since with them it could turn its own guard off. */

import { homedir } from "node:os";
import { dirname, isAbsolute, resolve } from "node:path";
import { foldLoosely } from "../../core/caveats/rules/fold.js";
import type { RealPaths } from "../../system/real-path.js";

export interface OffLimits {
  /** Files and folders that may be neither read nor written, such as the home. */
  readonly secret: readonly string[];
  /** Those that may be read. A relative one counts in any folder. */
  readonly fixed: readonly string[];
}

/** Some systems ignore case and Unicode form in names. */
const asFolder = (path: string): string => `${foldLoosely(path).replace(/\/$/, "")}/`;

export class Fence {
  private readonly places: Readonly<Record<keyof OffLimits, readonly string[]>>;
  private readonly anywhere: readonly string[];

  constructor(
    { secret, fixed }: OffLimits,
    cwd: string,
    private readonly paths: RealPaths,
  ) {
    const relative = fixed.filter((path) => !isAbsolute(path));
    // A settings file may be a link, so it is also found where it leads from each folder that could hold it.
    const holders = [homedir(), ...cwd.split("/").map((_, at, parts) => parts.slice(0, at + 1).join("/"))];
    const real = (some: readonly string[]): string[] => some.flatMap((path) => this.placesOf(path)).map(asFolder);
    this.places = {
      secret: real(secret),
      fixed: real([
        ...fixed.filter(isAbsolute),
        ...relative.flatMap((path) => holders.map((folder) => `${folder}/${path}`)),
      ]),
    };
    this.anywhere = relative.map((path) => asFolder(`/${path}`));
  }

  /** The path as it is written, and each place that it leads to. One that cannot be followed cannot be opened either. */
  placesOf(path: string): string[] {
    const plain = resolve(path);
    try {
      return [...new Set([plain, ...this.paths.of(path), ...(plain === path ? [] : this.paths.of(plain))])];
    } catch {
      return [plain];
    }
  }

  /** Says what the path is, if it may not be used in that way. A command that can `move` things may not name their folder. */
  objection(path: string, use: "read" | "write" | "move"): string | undefined {
    const places = this.placesOf(path).map(asFolder);
    const isIn = (folders: readonly string[]): boolean =>
      places.some((place) => folders.some((folder) => place.startsWith(folder)));
    if (isIn(this.places.secret)) return "is in trustchain's home, or holds its keys or its ledger";
    const isSettings = (place: string): boolean =>
      this.anywhere.some(
        (name) =>
          place.includes(name) || (use === "move" && dirname(name) !== "/" && place.endsWith(asFolder(dirname(name)))),
      );
    return use !== "read" && (isIn(this.places.fixed) || places.some(isSettings))
      ? "is part of this agent's own guard: its hook settings, its token or its grant"
      : undefined;
  }
}
