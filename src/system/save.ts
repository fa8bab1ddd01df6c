/** Writing files whole or not at all. */

import { isUtf8 } from "node:buffer";
import { randomUUID } from "node:crypto";
import { chmodSync, linkSync, realpathSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { open } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { Refusal } from "../core/base/refusal.js";
import { decode, fileFailure, readBytes } from "./files.js";

export type Write = (text: string) => Promise<void>;

const draftOf = (path: string): string => join(dirname(path), `.${basename(path).slice(0, 64)}.${randomUUID()}.tmp`);

/** A name for a file that is already open, as the shell's `>>` leaves it. */
const DESCRIPTOR = /^\/(?:dev\/std(?:out|err)|(?:dev|proc\/self)\/fd\/\d+)$/;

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

/** Saves a text file again as UTF-8. Its draft has a fixed name, so two commands cannot both replace the file. */
export function convertToUtf8(path: string): void {
  const target = realpathSync(path);
  const draft = `${target}.utf8`;
  if (!createFile(draft, "", 0o600)) {
    throw new Refusal("unreadable", `another command is saving ${path} as UTF-8`, {
      hint: `try again, or remove ${draft} if none is running`,
    });
  }
  try {
    const bytes = readBytes(target);
    // Another command came first, and others may be adding to the file by now.
    if (isUtf8(bytes)) {
      rmSync(draft);
      return;
    }
    writeFileSync(draft, decode(bytes), { flush: true });
    chmodSync(draft, statSync(target).mode);
    renameSync(draft, target);
  } catch (error) {
    rmSync(draft, { force: true });
    throw fileFailure("write", path, error);
  }
}

/** Replaces a file with what `produce` writes. If that throws, the file is left as it was. `mode` is for a new one. */
export async function replaceFile<T>(
  path: string,
  produce: (write: (data: string | Buffer) => Promise<void>) => Promise<T>,
  mode?: number,
): Promise<T> {
  const old = statSync(path, { throwIfNoEntry: false });
  // A pipe, a device or an open file cannot be replaced, only written to.
  const isStream = old && (!old.isFile() || DESCRIPTOR.test(path));
  const target = old && !isStream ? realpathSync(path) : path;
  const draft = isStream ? undefined : draftOf(target);
  const file = await open(draft ?? target, draft ? "wx" : "a", old?.mode ?? mode);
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
