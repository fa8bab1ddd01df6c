/** Where a command's product goes: a file, or stdout. */
import { statSync } from "node:fs";

import { type Signed, usage } from "../../core/index.js";
import { fileFailure, readBytes, replaceFile, type Write } from "../../system/index.js";
import { HEAD_BYTES, recognise } from "./file-kind.js";
import { jsonLine, type Output } from "./output.js";

/**
 * Sends what `produce` writes to a file or, with no path, to stdout. It resolves only if all of that was taken. If it
 * rejects, the file is left as it was.
 */
export async function save<T>(
  path: string | undefined,
  out: Output,
  produce: (write: Write) => Promise<T>,
): Promise<T> {
  if (!isFile(path)) {
    const result = await produce((text) => out.stdout.send(text));
    out.stdout.settle();
    return result;
  }
  const replace = async (): Promise<T> => {
    // Losing one of these would lose a key, or bring a spent or revoked token back.
    const held = statSync(path, { throwIfNoEntry: false })?.isFile() && recognise(readBytes(path, HEAD_BYTES));
    if (held) throw usage(`${path} holds ${held}, and will not be overwritten`);
    return replaceFile(path, produce);
  };
  return replace().catch((error: unknown) => {
    throw error instanceof Error && "syscall" in error ? fileFailure("write", path, error) : error;
  });
}

export function isFile(path: string | undefined): path is string {
  return path !== undefined && path !== "-";
}

/**
 * Delivers a command's product once `first` has succeeded, and runs `first` only if there is somewhere to put it.
 * With `--json` and no file, the product travels in the command's result instead.
 */
export function deliver<T>(
  path: string | undefined,
  out: Output,
  text: string,
  first?: () => Promise<T>,
): Promise<T | undefined> {
  return save(path, out, async (write) => {
    const result = await first?.();
    if (isFile(path) || !out.json) await write(text);
    return result;
  });
}

/** Signs and records a statement and, if a file is named, writes it there too. Nothing is recorded if it cannot be. */
export function deliverRecorded<T extends { readonly statement: Signed }>(
  path: string | undefined,
  out: Output,
  record: () => Promise<T>,
): Promise<T> {
  return save(path, out, async (write) => {
    const recorded = await record();
    if (isFile(path) || (path === "-" && !out.json)) await write(jsonLine(recorded.statement.wire));
    return recorded;
  });
}
