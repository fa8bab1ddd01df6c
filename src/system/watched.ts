/** Files that a long-running command reads again when they change. */
import { statSync } from "node:fs";
import { within } from "../core/base/refusal.js";
import { decode, fileFailure, readBytes } from "./files.js";

/** Changes whenever a regular file does. A pipe has none, and is read once. */
function stampOf(path: string): string | undefined {
  try {
    const stat = statSync(path, { bigint: true });
    return stat.isFile() ? `${stat.ino} ${stat.size} ${stat.ctimeNs}` : undefined;
  } catch (error) {
    throw fileFailure("read", path, error);
  }
}

/** Reads a file whenever it has changed, so that a long-running command needs no restart. */
export function watched<T>(path: string, read: (text: string) => T): () => T {
  let last: { stamp: string | undefined; value: T } | undefined;
  return () => {
    const stamp = stampOf(path);
    if (!last || last.stamp !== stamp) {
      const bytes = readBytes(path);
      last = { stamp, value: read(within(path, () => decode(bytes), "unreadable")) };
    }
    return last.value;
  };
}
