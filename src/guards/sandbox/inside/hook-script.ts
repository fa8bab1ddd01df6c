/** The hook inside a run. It only carries an event out and the answer back, so it is a script that starts no Node. */

import { shellWord } from "../../../core/base/shell-word.js";
import { type Control, HOOK_ROUTE, type HookAnswer, type HookAnswerer } from "./protocol.js";

/** The body that the script reads: a line for the status, a line for stdout, and then stderr. */
export const hookReply = ({ status, stdout, stderr }: HookAnswer): string =>
  `${status}\n${stdout.trimEnd()}\n${stderr}`;

/** With `-p`, bash takes no start-up file or function from the environment. HTTP/1.0 keeps the reply in one piece. */
export function hookScript({ proxy, server }: Control, patience: HookAnswerer["patience"]): string {
  const agents = [...patience].map(([agent, ms]) => `  ${shellWord(agent)}) patience=${Math.ceil(ms / 1000)} ;;`);
  return `#!/bin/bash -p
LC_ALL=C
block() {
  printf 'trustchain blocked this call, because %s. Tell the user.\\n' "$1" >&2
  exit 2
}
trap 'block "its hook was interrupted"' HUP INT TERM PIPE
case $1 in
${agents.join("\n")}
  *) block 'its hook was not given the name of an agent' ;;
esac
event=$(command -p cat) || block 'its hook could not read the event'
{ exec 3<>/dev/tcp/${shellWord(proxy.host)}/${proxy.port}; } 2>/dev/null || block 'trustchain run cannot be reached'
printf 'POST http://%s%s HTTP/1.0\\r\\nHost: %s\\r\\nProxy-Authorization: %s\\r\\nContent-Length: %d\\r\\n\\r\\n%s' \\
  ${shellWord(server)} "${HOOK_ROUTE}$1" ${shellWord(server)} ${shellWord(proxy.authorization)} "\${#event}" "$event" >&3 2>/dev/null
IFS= read -r -d '' -t "$patience" reply <&3 2>/dev/null
case $reply in
  'HTTP/1.'?' 200 '*) reply=\${reply#*$'\\r\\n\\r\\n'} ;;
  *) block 'trustchain run gave its hook no answer' ;;
esac
status=\${reply%%$'\\n'*}
reply=\${reply#*$'\\n'}
stdout=\${reply%%$'\\n'*}
[[ $status == [02] ]] || block 'the answer from trustchain run cannot be read'
[[ -z $stdout ]] || printf '%s\\n' "$stdout"
printf '%s' "\${reply#*$'\\n'}" >&2
exit "$status"
`;
}
