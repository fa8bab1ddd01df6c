/** Asking a shell command one question: its input goes to stdin, and its answer comes from stdout. */

import type { ChildProcessWithoutNullStreams } from "node:child_process";
import { constants } from "node:os";
import { messageOf } from "../../core/base/refusal.js";
import { shellWord } from "../../core/base/shell-word.js";
import { formatDuration } from "../../core/base/time.js";
import { Child, type Ending } from "./child.js";

export interface CaptureOptions {
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly input: string;
  readonly cwd?: string;
  /** In milliseconds. */
  readonly timeout: number;
  readonly maxBytes: number;
  readonly signal?: AbortSignal;
}

/** `fault` completes a sentence about the command, such as "exited with status 1". `stderr` is only its end. */
export type Captured = { readonly stdout: Buffer } | { readonly fault: string; readonly stderr: string };

const STDERR_KEPT = 300;

/** Node gives a child a socket, which Linux does not let it open as `/dev/stdin`. A shell's pipe does open. */
const withPipedInput = (command: string): string =>
  process.platform === "win32" ? command : `command -p cat | /bin/sh -c ${shellWord(command)}`;

/** The shell that holds the pipe reports a signal as 128 and its number. */
function faultOf({ code, signal }: Ending): string | undefined {
  const by = signal ?? Object.entries(constants.signals).find(([, number]) => code === 128 + number)?.[0];
  if (by) return `was ended by ${by}`;
  return code === 0 ? undefined : `exited with status ${code}`;
}

/** Gives the answer only if the command exits 0 in time. Either way, nothing that it started is left running. */
export function capture(
  command: string,
  { env, cwd, input, timeout, maxBytes, signal }: CaptureOptions,
): Promise<Captured> {
  if (signal?.aborted) return Promise.resolve({ fault: "was interrupted", stderr: "" });
  return new Promise((resolve) => {
    const child = new Child([withPipedInput(command)], { shell: true, group: true, env, cwd });
    const running = child.process as ChildProcessWithoutNullStreams;
    const answer: Buffer[] = [];
    let size = 0;
    let stderr = "";

    const finish = (fault?: string): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", interrupt);
      if (running.exitCode === null && running.signalCode === null) child.signal("SIGKILL");
      for (const stream of running.stdio) stream?.destroy();
      resolve(fault ? { fault, stderr: stderr.trim().toWellFormed() } : { stdout: Buffer.concat(answer) });
    };
    const interrupt = (): void => finish("was interrupted");
    const timer = setTimeout(() => finish(`did not answer within ${formatDuration(timeout)}`), timeout);
    signal?.addEventListener("abort", interrupt);

    running.stdout.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > maxBytes) finish(`wrote more than ${maxBytes / 1024} KiB`);
      else answer.push(chunk);
    });
    running.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-STDERR_KEPT);
    });
    child.ended.catch((error: unknown) => finish(`could not be started: ${messageOf(error)}`));
    running.on("close", (code, signal) => finish(faultOf({ code, signal })));
    running.stdin.end(input);
  });
}
