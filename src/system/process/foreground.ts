/** Running a command in the foreground: its signals and status pass through, and its stdout may be hashed on the way. */
import { createHash } from "node:crypto";
import { once } from "node:events";
import { constants } from "node:os";
import type { Readable } from "node:stream";
import { setTimeout as sleep } from "node:timers/promises";
import { isatty } from "node:tty";
import { messageOf, quote, Refusal } from "../../core/base/refusal.js";
import { childEnvironment } from "../child-env.js";
import { Child, type Ending } from "./child.js";
import { ENDING_SIGNALS } from "./signals.js";

export interface Ended {
  /** As a shell would give it. */
  readonly status: number;
  readonly signal: NodeJS.Signals | null;
}

export interface Ran extends Ended {
  /** `exit 0` or `signal SIGTERM`. */
  readonly ending: string;
  readonly duration_ms: number;
  /** The SHA-256 of its stdout. */
  readonly output: string;
}

/** A terminal sends these to the command itself, and many programs take a second one to mean "abort uncleanly". */
const isFromTerminal = (signal: string): boolean => (signal === "SIGINT" || signal === "SIGQUIT") && isatty(0);

/** Catches signals for the rest of this process's life, and passes them to the command once there is one. */
export class SignalRelay {
  child: Child | undefined;
  /** The first signal that came while there was no command. */
  early: NodeJS.Signals | undefined;

  constructor() {
    for (const signal of ENDING_SIGNALS) {
      process.on(signal, () => {
        if (!this.child) this.early ??= signal;
        else if (!isFromTerminal(signal)) this.child.signal(signal);
      });
    }
  }
}

const statusOf = ({ code, signal }: Ending): number => (signal ? 128 + constants.signals[signal] : (code as number));

/** Runs a command on this process's own streams, so a terminal stays one. Rejects only if it was not started. */
export async function runAttached(
  command: readonly string[],
  env: NodeJS.ProcessEnv,
  stdout: NodeJS.WriteStream,
  relay: SignalRelay,
): Promise<Ended> {
  try {
    if (relay.early) throw new Error(`${relay.early} came first`);
    relay.child = new Child(command, { stdio: ["inherit", stdout, "inherit"], env });
    const ending = await relay.child.ended;
    return { status: statusOf(ending), signal: ending.signal };
  } catch (error) {
    throw new Refusal("unreadable", `cannot start ${quote(command[0] ?? "")}: ${messageOf(error)}`);
  }
}

/** Waits for the end of the output or, if something left in the background holds it open, for a silence. */
async function drained(output: Readable, received: () => number): Promise<void> {
  const closed = once(output, "close").catch(() => undefined);
  for (let seen = -1; !output.closed && (seen !== received() || output.isPaused()); ) {
    seen = received();
    await Promise.race([closed, sleep(500, undefined, { ref: false })]);
  }
  output.destroy();
}

/** Rejects only if the command could not be started. Signals stay caught, so that the outcome can be recorded. */
export async function runCommand(command: readonly string[], sink: NodeJS.WriteStream): Promise<Ran> {
  const started = performance.now();
  // Caught first, or one that came as the command started would end this process and leave the command running.
  const relay = new SignalRelay();
  const child = new Child(command, { stdio: ["inherit", "pipe", "inherit"], env: childEnvironment() });
  relay.child = child;

  const stdout = child.process.stdout as Readable;
  const hash = createHash("sha256");
  let bytes = 0;
  stdout.on("data", (chunk: Buffer) => {
    hash.update(chunk);
    bytes += chunk.length;
  });
  // If the reader has gone, the command finds out as it would in a pipeline.
  stdout.pipe(
    sink.on("error", () => stdout.destroy()),
    { end: false },
  );
  const { code, signal } = await child.ended;
  const duration_ms = Math.round(performance.now() - started);
  await drained(stdout, () => bytes);
  return {
    ending: signal ? `signal ${signal}` : `exit ${code}`,
    duration_ms,
    output: hash.digest("hex"),
    status: statusOf({ code, signal }),
    signal,
  };
}

/** Ends this process as the command ended, so that a shell loop stops on an interrupt. Others would dump core. */
export function endLike({ signal }: Ended): void {
  if (!signal || !["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"].includes(signal)) return;
  process.once("beforeExit", () => process.removeAllListeners(signal).kill(process.pid, signal));
}
