/** The processes of a sandbox, as Linux shows them outside it. */

import { readdirSync, readFileSync } from "node:fs";

/** A process may end at any moment, and then has nothing to tell. */
function told<T>(ask: () => T, otherwise: T): T {
  try {
    return ask();
  } catch {
    return otherwise;
  }
}

const fileOf = (pid: number, name: string): string => told(() => readFileSync(`/proc/${pid}/${name}`, "utf8"), "");

/** Parents come before their children. */
export function descendantsOf(pid: number): number[] {
  const threads = told(() => readdirSync(`/proc/${pid}/task`), []);
  const children = threads.flatMap((thread) => fileOf(pid, `task/${thread}/children`).match(/\d+/g) ?? []).map(Number);
  return children.flatMap((child) => [child, ...descendantsOf(child)]);
}

/** The process that has this id in the innermost namespace below `top`. */
export function outerPid(top: number, inner: number): number | undefined {
  const ids = descendantsOf(top).map((pid) =>
    (/^NSpid:(.*)/m.exec(fileOf(pid, "status"))?.[1]?.match(/\d+/g) ?? []).map(Number),
  );
  const deepest = Math.max(...ids.map(({ length }) => length));
  return ids.find((known) => known.length === deepest && known.at(-1) === inner)?.[0];
}

export function send(pid: number, signal: NodeJS.Signals): void {
  told(() => process.kill(pid, signal), true);
}

/** The fields of a process's `stat` that follow its name: its state, its parent, its group, and so on. */
export const statOf = (pid: number): string[] =>
  fileOf(pid, "stat")
    .replace(/^.*\) /s, "")
    .split(" ");

/** Stops every process below `top` but one, and gives those that were running. */
export function freeze(top: number, spared: number | undefined): number[] {
  const frozen = new Set<number>();
  for (let round = 0; round < 100; round++) {
    const running = descendantsOf(top).filter((pid) => pid !== spared && /^[RSD]$/.test(statOf(pid)[0] ?? ""));
    if (running.length === 0) break;
    for (const pid of running) send(pid, "SIGSTOP");
    for (const pid of running) frozen.add(pid);
  }
  return [...frozen];
}
