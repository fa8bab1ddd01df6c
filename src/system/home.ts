/**
 * Where keys, the ledger and the user's configuration live. Nothing here depends on the working directory. A user may
 * have no home, as in many containers, and then only a command that needs one fails.
 */
import { accessSync, constants } from "node:fs";
import { homedir } from "node:os";
import { isAbsolute, join, resolve } from "node:path";
import { Refusal } from "../core/base/refusal.js";
import { exists } from "./files.js";
import { pathInVariable } from "./user-path.js";

interface Place {
  /** The variable that names the base folder, if the platform has one. */
  readonly variable?: string;
  /** The base folder otherwise, from the user's home directory. */
  readonly usual: string;
  readonly inside?: string;
}

type Places = Readonly<Record<"data" | "config", Place>>;

const XDG: Places = {
  data: { variable: "XDG_DATA_HOME", usual: ".local/share" },
  config: { variable: "XDG_CONFIG_HOME", usual: ".config" },
};

const PLACES: Partial<Record<NodeJS.Platform, Places>> = {
  darwin: { data: { usual: "Library/Application Support" }, config: { usual: "Library/Preferences" } },
  win32: {
    data: { variable: "LOCALAPPDATA", usual: "AppData/Local", inside: "Data" },
    config: { variable: "APPDATA", usual: "AppData/Roaming", inside: "Config" },
  },
};

class NoHome extends Refusal {}

/** A directory that this user cannot enter is someone else's, as `/root` is after `docker run --user`. */
function userDirectory(): string {
  try {
    const directory = homedir();
    accessSync(`${directory}/.`, constants.X_OK);
    // An empty HOME would otherwise let a checkout supply `.config/trustchain/config.json`, and so a root.
    if (isAbsolute(directory)) return directory;
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    // A home that is not there yet holds nothing, and the first command that writes to it tries to create it.
    if (code === "ENOENT" && isAbsolute(homedir())) return homedir();
    // The last of these is how Node reports a user with no passwd entry.
    if (!["ENOENT", "EACCES", "ENOTDIR", "ERR_SYSTEM_ERROR"].includes(code)) throw error;
  }
  throw new NoHome("usage", "this user has no usable home directory; set TRUSTCHAIN_HOME");
}

function folderFor(kind: keyof Places): string {
  const own = pathInVariable("TRUSTCHAIN_HOME");
  if (own) return resolve(own);
  const { variable = "", usual, inside = "" } = (PLACES[process.platform] ?? XDG)[kind];
  const base = pathInVariable(variable) ?? join(userDirectory(), usual);
  if (isAbsolute(base)) return join(base, "trustchain", inside);
  throw new Refusal("usage", `${variable} is not an absolute path; correct it, or set TRUSTCHAIN_HOME`);
}

export const keysFolder = (): string => join(folderFor("data"), "keys");
export const homeLedger = (): string => join(folderFor("data"), "ledger.db");
export const hookFolder = (): string => join(folderFor("data"), "hooks");
export const toldFolder = (): string => join(folderFor("data"), "told");
export const runsFolder = (): string => join(folderFor("data"), "runs");
export const auditsFolder = (): string => join(folderFor("data"), "audits");
export const homeFolders = (): string[] => [folderFor("data"), folderFor("config")];
export const homeKernel = (): string => join(folderFor("config"), "kernel.yaml");

/** Finds a place in the home. Undefined if the user has no home. */
export function ifHome<T>(find: () => T): T | undefined {
  try {
    return find();
  } catch (error) {
    if (error instanceof NoHome) return undefined;
    throw error;
  }
}

/** Whether the home has this file. It throws if there is a home and it cannot be read, since it may hold limits. */
export const homeHas = (path: () => string): boolean => ifHome(() => exists(path())) ?? false;

export function userConfigFiles(): string[] {
  const folder = ifHome(() => folderFor("config"));
  return folder ? ["config.json", "config.yaml", "config.yml"].map((name) => join(folder, name)) : [];
}
