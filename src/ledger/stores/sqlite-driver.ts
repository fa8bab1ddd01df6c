/** The SQLite driver. Its own search for its binary takes longer than a verdict, so the usual place is tried first. */

import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type * as Driver from "@photostructure/sqlite";

export type { DatabaseSyncInstance, StatementSyncInstance } from "@photostructure/sqlite";

const PACKAGE = "@photostructure/sqlite";
const PREBUILT = `prebuilds/${process.platform}-${process.arch}/@photostructure+sqlite.glibc.node`;

const load = createRequire(import.meta.url);

/** The binary that the package ships, unless it was compiled here, or this is Alpine, which needs another. */
function prebuilt(): Pick<typeof Driver, "DatabaseSync"> | undefined {
  const folder = load.resolve
    .paths(PACKAGE)
    ?.map((modules) => join(modules, PACKAGE))
    .find(existsSync);
  if (!folder || existsSync(join(folder, "build")) || existsSync("/etc/alpine-release")) return undefined;
  try {
    return load(join(folder, PREBUILT));
  } catch {
    return undefined;
  }
}

export const DatabaseSync: typeof Driver.DatabaseSync = (prebuilt() ?? load(PACKAGE)).DatabaseSync;
