/** A path as people write it where no shell reads it: in quotes, in a settings file, or in a service's variables. */
import { homedir } from "node:os";
import { isAbsolute } from "node:path";
import { within } from "../core/base/refusal.js";
import { usage } from "../core/base/usage.js";

const HOME = /^(?:~|\$HOME|\$\{HOME\}|%USERPROFILE%)(?=[/\\]|$)/;
const UNEXPANDED = /^(?:["']?~[\w.+-]*|["']?\$\{?[A-Za-z_]\w*\}?|%\w+%)/;

/** Puts the user's home for a leading `~` or `$HOME`. It refuses any other start that was meant for a shell. */
export function userPath(path: string): string {
  const [start] = UNEXPANDED.exec(path) ?? [];
  if (start === undefined) return path;
  if (HOME.test(path) && isAbsolute(homedir())) return path.replace(HOME, () => homedir());
  throw usage(
    `the path starts with ${start}, which was not expanded`,
    "write the path in full, or put ./ before it if that is really its name",
  );
}

/** The path that a variable holds. An empty one counts as unset. */
export function pathInVariable(name: string): string | undefined {
  const text = process.env[name]?.trim();
  return text ? within(name, () => userPath(text), "usage") : undefined;
}
