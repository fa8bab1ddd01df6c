/** Logins that are written out in a project's settings, where no file's name gives them away. */

import { join } from "node:path";
import { Refusal } from "../../core/base/refusal.js";
import { shellWord } from "../../core/base/shell-word.js";
import { maskedForShow } from "../../core/secrets/mask.js";
import { readBytes } from "../../system/files.js";
import { toText } from "../../system/text.js";
import { entryAt, wayTo } from "./boundary/paths.js";
import { hasPassword, remotesOf } from "./git/remotes.js";
import type { Repository } from "./git/repository.js";

const NPM_LOGIN = /^[^#;\n]*_(?:authToken|auth|password)\s*=\s*["']?[^\s"'$]/m;

/** A project's `.npmrc` is often tracked and needed, so it is a secret only if it holds a login. */
export function npmLoginsIn(project: string): string[] {
  const file = join(project, ".npmrc");
  return entryAt(wayTo(file).real)?.isFile() && NPM_LOGIN.test(toText(readBytes(file))) ? [file] : [];
}

/** A token may stand in a URL as its user, with no password. */
const holdsLogin = (url: string): boolean => hasPassword(url) || maskedForShow(url, null).args !== url;

/** Git cannot work without the repository's config, so one that holds a login cannot be hidden. */
export function checkGitConfig(repository: Repository): void {
  const inUrls = remotesOf(repository)
    .filter(({ written }) => holdsLogin(written))
    .map(({ setting, url }) => [setting, url]);
  const inHeaders = repository.settings
    .filter(({ name, value, isUsers }) => !isUsers && /\.extraheader$/.test(name) && /^authorization:/i.test(value))
    .map(({ name }) => ["--unset-all", name]);
  const mends = [...inUrls, ...inHeaders].map((words) => `git config ${words.map(shellWord).join(" ")}`);
  if (mends.length === 0) return;
  throw new Refusal("sandbox_unavailable", "the repository's config holds a login, which the program could read", {
    hint: `keep it in a git credential helper, and take it out with: ${mends.join(" && ")}`,
  });
}
