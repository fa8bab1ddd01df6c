/** A server that is a program, on stdio. It has a process group of its own, so that its children end with it. */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { setTimeout as delay } from "node:timers/promises";
import { quote } from "../../../core/base/refusal.js";
import { tooLarge } from "../../../core/json/parse.js";
import { readLines, writeLine } from "../../../system/lines.js";
import type { Connect } from "../protocol/channel.js";
import { MESSAGE_BYTES, readMessage } from "../protocol/rpc.js";

/** How long a server has after its input ends, and again after SIGTERM. */
const GRACE = 1000;

/** Kills the group when its own input ends. That happens even if this process is itself killed. */
const REAPER = 'read _; kill -s KILL -- "-$1"';

const within = (ending: Promise<unknown>): Promise<boolean> =>
  Promise.race([ending.then(() => true), delay(GRACE, false, { ref: false })]);

function signalGroup(pid: number | undefined, signal: NodeJS.Signals): void {
  try {
    if (pid !== undefined) process.kill(-pid, signal);
  } catch {
    // The group is already empty.
  }
}

export function childServer([program = "", ...args]: readonly string[], env: NodeJS.ProcessEnv): Connect {
  return ({ receive, lost }) => {
    const child = spawn(program, args, { env, detached: true, stdio: ["pipe", "pipe", "inherit"] });
    const reaper =
      child.pid === undefined
        ? undefined
        : spawn("/bin/sh", ["-c", REAPER, "reaper", String(child.pid)], {
            detached: true,
            stdio: ["pipe", "ignore", "ignore"],
          });
    for (const emitter of [child.stdin, reaper, reaper?.stdin]) emitter?.on("error", () => undefined);
    const exited = once(child, "exit").then(
      ([status, signal]) => `the server ended with ${signal ? `signal ${signal}` : `status ${status}`}`,
      ({ code }: NodeJS.ErrnoException) =>
        `cannot start ${quote(program)}: ${code === "ENOENT" ? "there is no such program" : code}`,
    );
    const gone = exited.then(async () => {
      signalGroup(child.pid, "SIGKILL");
      reaper?.kill("SIGKILL");
      // A child that left the group may still hold the pipe open.
      if (!(await within(reading))) child.stdout.destroy();
    });
    const read = async (): Promise<string | undefined> => {
      for await (const line of readLines(child.stdout, MESSAGE_BYTES.server)) {
        if (!line) return `the server sent a message ${tooLarge(MESSAGE_BYTES.server).message}`;
        await receive(readMessage(line, "server"));
      }
      return undefined;
    };
    const reading = read().catch(() => undefined);
    void reading.then(async (fault) =>
      lost(fault ?? ((await within(exited)) ? await exited : "the server closed its output")),
    );
    return {
      mirrorsArguments: false,
      send: async (message) => void writeLine(child.stdin, message),
      end: () => void child.stdin.end(),
      async close() {
        child.stdin.end();
        for (const signal of ["SIGTERM", "SIGKILL"] as const)
          if (!(await within(exited))) signalGroup(child.pid, signal);
        await gone;
      },
    };
  };
}
