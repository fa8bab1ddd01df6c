/** Asking a program a question that it may not be able to answer. */

import type { Readable } from "node:stream";
import { text } from "node:stream/consumers";
import { Child, type ChildOptions } from "./child.js";

const PATIENCE = 20_000;

/** What it prints. Undefined if it is not installed, fails or takes too long. */
export async function outputOf(
  command: readonly string[],
  options: Pick<ChildOptions, "cwd" | "env">,
): Promise<string | undefined> {
  const child = new Child(command, { ...options, stdio: ["ignore", "pipe", "ignore"] });
  const stdout = child.process.stdout as Readable;
  const timer = setTimeout(() => {
    child.signal("SIGKILL");
    stdout.destroy();
  }, PATIENCE);
  const [ending, output] = await Promise.all([child.ended.catch(() => undefined), text(stdout).catch(() => undefined)]);
  clearTimeout(timer);
  return ending?.code === 0 ? output : undefined;
}
