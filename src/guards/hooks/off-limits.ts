/** The files that an agent is kept from whatever its token says, since with them it could turn its own guard off. */

import { dirname, isAbsolute } from "node:path";
import { foldLoosely } from "../../core/caveats/rules/fold.js";
import { placesOf } from "../../gate/look/names.js";
import { RealPaths } from "../../system/real-path.js";
import type { Surroundings } from "./surroundings.js";

export interface OffLimits {
  /** Files and folders that may be neither read nor written, such as the home. */
  readonly secret: readonly string[];
  /** Those that may be read. A relative one counts in any folder. */
  readonly fixed: readonly string[];
}

/** Some systems ignore case and Unicode form in names. */
const asFolder = (path: string): string => `${foldLoosely(path).replace(/\/$/, "")}/`;

export class OffLimitsFiles {
  private readonly anywhere: readonly string[];
  private secretPlaces: readonly string[] | undefined;
  private fixedPlaces: readonly string[] | undefined;

  constructor(
    private readonly limits: OffLimits,
    private readonly cwd: string,
    private readonly around: Surroundings,
  ) {
    this.anywhere = limits.fixed.filter((path) => !isAbsolute(path)).map((path) => asFolder(`/${path}`));
  }

  private get secret(): readonly string[] {
    this.secretPlaces ??= this.ownPlaces(this.limits.secret);
    return this.secretPlaces;
  }

  private get fixed(): readonly string[] {
    if (this.fixedPlaces) return this.fixedPlaces;
    const { fixed } = this.limits;
    // A settings file may be a link, so it is also found where it leads from each folder that could hold it.
    const holders = [this.around.home, ...this.cwd.split("/").map((_, at, parts) => parts.slice(0, at + 1).join("/"))];
    const settings = fixed
      .filter((path) => !isAbsolute(path))
      .flatMap((path) => holders.map((folder) => `${folder}/${path}`));
    this.fixedPlaces = [
      ...this.ownPlaces(fixed.filter(isAbsolute)),
      ...settings.flatMap((path) => placesOf(path, this.around.paths)).map(asFolder),
    ];
    return this.fixedPlaces;
  }

  /** The user named these, so they are followed on the machine itself, even in a run. */
  private ownPlaces(names: readonly string[]): string[] {
    const paths = this.around.run ? new RealPaths() : this.around.paths;
    return names.flatMap((path) => placesOf(path, paths)).map(asFolder);
  }

  /** Says what the path is, if it may not be used in that way. A command that can `move` things may not name their folder. */
  objection(path: string, use: "read" | "write" | "move"): string | undefined {
    const places = placesOf(path, this.around.paths).map(asFolder);
    const isIn = (folders: readonly string[]): boolean =>
      places.some((place) => folders.some((folder) => place.startsWith(folder)));
    if (isIn(this.secret)) return "is in trustchain's home, or holds its keys or its ledger";
    const isSettings = (place: string): boolean =>
      this.anywhere.some(
        (name) =>
          place.includes(name) || (use === "move" && dirname(name) !== "/" && place.endsWith(asFolder(dirname(name)))),
      );
    return use !== "read" && (isIn(this.fixed) || places.some(isSettings))
      ? "is part of this agent's own guard: its hook settings, its token or its grant"
      : undefined;
  }
}
