/** Who may be able to read a secret key's file. */
import { accessSync, constants, statSync } from "node:fs";
import { Refusal } from "../core/base/refusal.js";
import { shellWord } from "../core/base/shell-word.js";

function isOnReadOnlyDisk(path: string): boolean {
  try {
    accessSync(path, constants.W_OK);
    return false;
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "EROFS";
  }
}

/**
 * Refuses a file that anyone but its owner can read or change. There is one exception: another user may share a key with
 * one of our groups, for reading only, which is how Kubernetes mounts a secret. Windows has no such modes to check.
 */
export function checkPrivate(path: string): void {
  if (process.platform === "win32") return;
  const stat = statSync(path);
  if (!stat.isFile() || !(stat.mode & 0o077)) return;
  const isOurs = stat.uid === process.geteuid?.();
  if (!isOurs && !(stat.mode & 0o037) && process.getgroups?.().includes(stat.gid)) return;
  const hint = !isOurs
    ? "its owner must give it mode 0440 and one of your groups; in Kubernetes, set defaultMode: 0440 and an fsGroup"
    : isOnReadOnlyDisk(path)
      ? "its disk is read-only, so mount it with mode 0400; in Kubernetes, set defaultMode: 0400 and no fsGroup"
      : `run: chmod 600 ${shellWord(path)}`;
  throw new Refusal("unreadable", `${path} is a secret key that others can read or change`, { hint });
}
