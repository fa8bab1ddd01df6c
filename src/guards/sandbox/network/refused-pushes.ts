/** Git shows only the status of a refused push. A `git` that is first on the program's PATH adds the reason. */

import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { shellWord } from "../../../core/base/shell-word.js";

/** The first line of the note counts the refusals, so that an older one is never told again. */
const scriptFor = (note: string): string => `#!/bin/sh
IFS=:
for folder in $PATH /usr/bin; do
  [ -f "$folder/git" ] && [ -x "$folder/git" ] && ! [ "$folder/git" -ef "$0" ] && break
done
unset IFS
case " $* " in *" push "*) ;; *) exec "$folder/git" "$@" ;; esac
read -r before <${note}
"$folder/git" "$@" && exit
status=$?
{ read -r after; [ "$after" = "$before" ] || cat >&2; } <${note}
exit $status
`;

/** `folder` is the run's. Gives the function to call with the reason for each refused push. */
export function explainPushes(folder: string): (reason: string) => void {
  const note = join(folder, "refused-push");
  let count = 0;
  const write = (reason: string): void => writeFileSync(note, `${count++}\n${reason}\n`);
  write("");
  mkdirSync(join(folder, "bin"), { recursive: true });
  writeFileSync(join(folder, "bin", "git"), scriptFor(shellWord(note)), { mode: 0o755 });
  return write;
}
