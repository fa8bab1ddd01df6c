/**
 * This folder starts other programs, passes signals on to them and ends them.
 *
 * The one place that starts a program.
 */

import { type ChildProcess, type SpawnOptions, spawn } from "node:child_process";

export interface Ending {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
}

export interface ChildOptions extends Pick<SpawnOptions, "env" | "stdio" | "shell" | "cwd" | "detached"> {
  /**
   * Whether it gets a process group of its own. It then has no terminal, a signal reaches all that it started, and
   * whatever it leaves running is killed when it ends or when this process does.
   */
  readonly group?: boolean;
}

/** Kills the group when its own input ends. That happens even if this process is itself killed. */
const REAPER = 'read _; kill -s KILL -- "-$1"';

const ignore = (): void => undefined;

export class Child {
  readonly process: ChildProcess;
  /** Rejects if the program could not be started. */
  readonly ended: Promise<Ending>;
  private readonly group: boolean;

  constructor([program = "", ...args]: readonly string[], { group: wanted = false, ...options }: ChildOptions) {
    // Windows has no process groups, so a signal sent to one there would reach nobody.
    const group = wanted && process.platform !== "win32";
    const child = spawn(program, args, { ...options, detached: group || options.detached });
    this.process = child;
    this.group = group;
    child.stdin?.on("error", ignore);
    this.ended = new Promise((resolve, reject) => {
      // An error after the start only says that a signal could not be sent.
      child.on("error", (error) => child.pid === undefined && reject(error));
      child.on("exit", (code, signal) => resolve({ code, signal }));
    });
    if (group && child.pid !== undefined) this.reapAfterwards(child.pid);
  }

  signal(signal: NodeJS.Signals): void {
    const { pid } = this.process;
    if (!this.group || pid === undefined) return void this.process.kill(signal);
    try {
      process.kill(-pid, signal);
    } catch {
      // The group is already empty.
    }
  }

  private reapAfterwards(pid: number): void {
    const stdio: SpawnOptions["stdio"] = ["pipe", "ignore", "ignore"];
    const reaper = spawn("/bin/sh", ["-c", REAPER, "reaper", String(pid)], { detached: true, stdio });
    reaper.on("error", ignore).stdin?.on("error", ignore);
    this.process.on("exit", () => {
      this.signal("SIGKILL");
      reaper.kill("SIGKILL");
    });
  }
}
