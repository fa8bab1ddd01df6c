/** From a name, as an agent wrote it, to the places that it may mean. */

import { homedir } from "node:os";
import { isAbsolute, resolve } from "node:path";
import { quote, Refusal } from "../../core/base/refusal.js";
import type { RealPaths } from "../../system/real-path.js";

export const unclear = (name: string): Refusal =>
  new Refusal("argument_unsafe", `the path ${quote(name)} could mean more than one place`, {
    hint: "give its plain, absolute path",
  });

/** A name as a shell or a tool would read it, with any `..` still in it. */
export function fromFolder(cwd: string, name: string, home?: string): string {
  if (/^~(?:\/|$)/.test(name)) return (home ?? homedir()) + name.slice(1);
  const path = isAbsolute(name) ? name : `${cwd}/${name}`;
  // A guard would follow `/proc/self/cwd` to its own folder, and the tool to another.
  if (!/^\/(?:proc|dev)\/(?:.*\/)?cwd(?:\/|$)/s.test(resolve(path.replace(/\/cwd\/.*/s, "/cwd")))) return path;
  throw unclear(name);
}

/** The path as it is written, and each place that it leads to. One that cannot be followed cannot be opened either. */
export function placesOf(path: string, disk: RealPaths): string[] {
  const plain = resolve(path);
  try {
    return [...new Set([plain, ...disk.of(path), ...(plain === path ? [] : disk.of(plain))])];
  } catch {
    return [plain];
  }
}
