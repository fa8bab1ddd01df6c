/** A server that is a program, on stdio. It has a process group of its own, so that its children end with it. */

import type { Readable, Writable } from "node:stream";
import { setTimeout as delay } from "node:timers/promises";
import { quote } from "../../../core/base/refusal.js";
import { tooLarge } from "../../../core/json/parse.js";
import { readLines, writeLine } from "../../../system/lines.js";
import { Child } from "../../../system/process/child.js";
import { Backlog } from "../protocol/backlog.js";
import type { Connect } from "../protocol/channel.js";
import { MESSAGE_BYTES } from "../protocol/rpc.js";
import { readFromServer } from "../protocol/server-messages.js";
import { writeMessage } from "../protocol/spelling.js";

/** How long a server has after its input ends, and again after SIGTERM. */
const GRACE = 1000;

const within = (ending: Promise<unknown>): Promise<boolean> =>
  Promise.race([ending.then(() => true), delay(GRACE, false, { ref: false })]);

export function childServer(command: readonly string[], env: NodeJS.ProcessEnv): Connect {
  return ({ receive, lost }) => {
    const child = new Child(command, { env, group: true, stdio: ["pipe", "pipe", "inherit"] });
    const stdin = child.process.stdin as Writable;
    const stdout = child.process.stdout as Readable;

    const exited = child.ended.then(
      ({ code: status, signal }) => `the server ended with ${signal ? `signal ${signal}` : `status ${status}`}`,
      ({ code }: NodeJS.ErrnoException) =>
        `cannot start ${quote(command[0] ?? "")}: ${code === "ENOENT" ? "there is no such program" : code}`,
    );
    const gone = exited.then(async () => {
      // A child that left the group may still hold the pipe open.
      if (!(await within(reading))) stdout.destroy();
    });
    const unpassed = new Backlog();
    const read = async (): Promise<string | undefined> => {
      for await (const line of readLines(stdout, MESSAGE_BYTES.server)) {
        if (!line) return `the server sent a message ${tooLarge(MESSAGE_BYTES.server).message}`;
        for (const message of readFromServer(line)) {
          unpassed.hold(line.length, receive(message));
          await unpassed.room();
        }
      }
      return undefined;
    };
    const reading = read().catch(() => undefined);
    void reading.then(async (fault) =>
      lost(fault ?? ((await within(exited)) ? await exited : "the server closed its output")),
    );
    return {
      mirrorsArguments: false,
      send: (message) => writeLine(stdin, writeMessage(message)),
      end: () => void stdin.end(),
      async close() {
        stdin.end();
        for (const signal of ["SIGTERM", "SIGKILL"] as const) if (!(await within(exited))) child.signal(signal);
        await gone;
      },
    };
  };
}
