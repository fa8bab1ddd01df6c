/** Finds what a call touches on this machine, for any guard. It judges nothing: the verifier does that. */

import { existsSync } from "node:fs";
import { pathKey } from "../../core/caveats/paths-and-hosts.js";
import { field, type Json } from "../../core/json/value.js";
import type { Authenticated } from "../../core/statements/proof.js";
import type { NamedFiles, Touches } from "../../core/statements/touches.js";
import type { Chain } from "../../core/token/chain.js";
import { RealPaths } from "../../system/real-path.js";
import { timeLimit } from "../time-limit.js";
import { filesNamedIn, type NamedFile } from "./named-files.js";
import { placesOf } from "./names.js";
import { lookAtPaths } from "./paths.js";

/** The most that is spent on finding the files of one line, in milliseconds. */
const LOOKING = 2000;

/** Most words name no file. One counts if its file is there, or if the line may make it. */
function filesTouched(named: readonly NamedFile[], disk: RealPaths): Touches | undefined {
  const files = new Map<string, NamedFiles & { paths: string[] }>();
  for (const { word, path, mayBeMade } of named) {
    const places = placesOf(path, disk);
    const there = places.filter((place) => existsSync(place));
    const use = there.length > 0 ? "read" : "write";
    const paths = use === "read" ? there : places.filter((place) => mayBeMade && pathKey(place) !== undefined);
    if (paths.length === 0) continue;
    const key = `${use} ${word}`;
    const file = files.get(key) ?? { word, use, paths: [] };
    file.paths.push(...paths);
    files.set(key, file);
  }
  return files.size > 0 ? { files: [...files.values()] } : undefined;
}

/** For a shell line whose words name these files. */
export function lookAtFiles(
  chain: Chain | undefined,
  named: readonly NamedFile[],
  disk: RealPaths,
): Touches | undefined {
  return lookAtPaths(chain, { action: "shell", args: {} }, filesTouched(named, disk), disk);
}

/** For a call that is made in this process's folder. With no chain, it is for the kernel alone. It may throw a refusal. */
export function lookAt(
  chain: Chain | undefined,
  call: { readonly action: string; readonly args: Json },
): Touches | undefined {
  const line = call.action === "shell" ? field(call.args, "command") : undefined;
  if (typeof line !== "string") return lookAtPaths(chain, call);
  const disk = new RealPaths();
  const files = timeLimit(LOOKING)(() => filesTouched(filesNamedIn(line, process.cwd()), disk));
  return lookAtPaths(chain, call, files, disk);
}

/** For a guard whose call is only what the proof says. */
export const lookAtProof = ({ chain, invocation }: Authenticated): Touches | undefined => lookAt(chain, invocation);
