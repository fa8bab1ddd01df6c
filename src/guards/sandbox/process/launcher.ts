/**
 * The Bash script that starts the program inside. It talks to the run by lines on descriptor 3: `ready PID`, `missing`,
 * `lost` and `stopped`. Descriptor 4 brings the terminal's sizes, 5 its keys and 6 takes its output. 9 is the real stderr.
 */

import { writeFileSync } from "node:fs";
import { shellWord } from "../../../core/base/shell-word.js";
import type { Programs } from "./programs.js";

export interface Launch {
  readonly command: readonly string[];
  readonly cwd: string;
  readonly env: Readonly<Record<string, string>>;
  /** A command that must succeed first. */
  readonly before?: readonly string[];
  /** Which of the three standard streams are the terminal, and how that is set, as words for `stty`. */
  readonly terminal?: { readonly streams: readonly boolean[]; readonly settings: readonly string[] };
}

const line = (words: readonly string[]): string => words.map(shellWord).join(" ");

const CLOSED = "3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&-";

function start({ command, cwd, env, before }: Launch, streams: string): string {
  const variables = Object.entries(env).map(([name, value]) => `export ${name}=${shellWord(value)}`);
  return `${variables.join("\n")}
unset SRT_ALLOW_NESTED_USERNS OLDPWD
cd -- ${shellWord(cwd)} || { echo lost >&3; exit 1; }
${before ? `${line(before)} ${CLOSED} || exit` : ""}
set -- ${line(command)}
program=$(type -P -- "$1") && [ -x "$program" ] || { echo missing >&3; exit 1; }
echo "ready $BASHPID" >&3
read -r _ <&3 && exec -- "$@" ${streams} ${CLOSED}`;
}

/**
 * The program gets a terminal of its own, with this shell as the one that controls its job. The shell would report each
 * stop on its stderr, so that is closed.
 */
function job(launch: Launch, { streams, settings }: NonNullable<Launch["terminal"]>): string {
  const [input, output, errors] = streams;
  const redirections = [input ? "" : "<&7", output ? "" : ">&8", errors ? "2>&5" : "2>&9"].join(" ");
  return `stty ${line(settings)} 2>/dev/null
(trap '' TTOU INT QUIT TSTP; while read -r rows columns <&4; do stty rows "$rows" cols "$columns"; done) <&0 &
exec 5>&2 2>/dev/null
(
${start(launch, redirections)}
)
status=$?
while [ -n "$(jobs -sp)" ]; do
  echo stopped >&3
  read -r _ <&3
  fg >/dev/null
  status=$?
done
exit "$status"`;
}

export function writeLauncher(path: string, launch: Launch, { bash, script }: Programs): void {
  const jobPath = `${path}-job`;
  if (launch.terminal) writeFileSync(jobPath, job(launch, launch.terminal), { mode: 0o600 });
  const onTerminal = `SHELL=${shellWord(bash)} exec ${line([script, "-qefc", `exec ${line([bash, "-m", jobPath])}`, "/dev/null"])} 7<&0 8>&1 <&5 >&6 5>&- 6>&-`;
  writeFileSync(path, launch.terminal ? onTerminal : start(launch, "2>&9"), { mode: 0o600 });
}
