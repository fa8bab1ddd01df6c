/** Work that must be done even if this process is killed or crashes. */

import { Child } from "./child.js";

/** Its input ends only when this process does. */
const EXECUTOR = 'read _; eval "$1"';

/** Has a shell run `script` once this process has died. It gives a function that calls that off. */
export function afterDeath(script: string, env: NodeJS.ProcessEnv): () => void {
  const executor = new Child(["/bin/sh", "-c", EXECUTOR, "executor", script], {
    env,
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  executor.ended.catch(() => undefined);
  return () => executor.signal("SIGKILL");
}
