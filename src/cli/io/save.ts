/** Writing files whole or not at all. */
import { randomUUID } from "node:crypto";
import { linkSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { Refusal } from "../../core/base/refusal.js";
import { fileFailure, readBytes } from "../../system/files.js";
import { HEAD_BYTES, recognise } from "./file-kind.js";
import type { Output } from "./output.js";

export type Write = (text: string) => Promise<void>;

const draftOf = (path: string): string => join(dirname(path), `.${basename(path).slice(0, 64)}.${randomUUID()}.tmp`);

/** Returns false, and changes nothing, if the file exists. */
export function createFile(path: string, text: string, mode: number): boolean {
  const draft = draftOf(path);
  try {
    writeFileSync(draft, text, { mode, flag: "wx", flush: true });
    linkSync(draft, path);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw fileFailure("write", path, error);
  } finally {
    rmSync(draft, { force: true });
  }
}

async function replaceFile<T>(path: string, produce: (write: Write) => Promise<T>): Promise<T> {
  const old = statSync(path, { throwIfNoEntry: false });
  // Losing one of these would lose a key, or bring a spent or revoked token back.
  const held = old?.isFile() && recognise(readBytes(path, HEAD_BYTES));
  if (held) throw new Refusal("usage", `${path} holds ${held}, and will not be overwritten`);
  // A pipe or a device cannot be replaced, only written to.
  const target = old?.isFile() ? realpathSync(path) : path;
  const draft = old && !old.isFile() ? undefined : draftOf(target);
  const file = await open(draft ?? target, draft ? "wx" : "w", old?.mode);
  try {
    const result = await produce((text) => file.writeFile(text));
    if (draft) await file.sync();
    if (draft) renameSync(draft, target);
    return result;
  } finally {
    await file.close();
    if (draft) rmSync(draft, { force: true });
  }
}

/** Sends what `produce` writes to a file or, with no path, to stdout. If it throws, the file is left as it was. */
export async function save<T>(
  path: string | undefined,
  out: Output,
  produce: (write: Write) => Promise<T>,
): Promise<T> {
  if (!isFile(path)) return produce((text) => out.stream(text));
  return replaceFile(path, produce).catch((error: unknown) => {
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
    if (isFile(path)) await write(text);
    else if (!out.json) out.write(text);
    return result;
  });
}
