/** Reading what users name: a file, or `-` for stdin. */
import { closeSync, openSync, readSync, statSync } from "node:fs";
import { getSystemErrorMap } from "node:util";
import { LIMITS } from "../core/base/limits.js";
import { clip, messageOf, Refusal, within } from "../core/base/refusal.js";
import { tooLarge } from "../core/json/parse.js";
import { toText } from "./text.js";
import { userPath } from "./user-path.js";

/** Whether this is a compact form itself. No real one is so short that it could be a file such as `tc1.token`. */
export const isInline = (path: string): boolean => /^\s*tc1\.[\w-]{40}/.test(path);

export const nameOf = (path: string): string =>
  path === "-" ? "stdin" : isInline(path) ? `${path.trim().slice(0, 12)}…` : clip(path, 200);

/** Unlike `existsSync`, it throws where it cannot tell. */
export function exists(path: string): boolean {
  try {
    return statSync(path, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    throw fileFailure("look for", path, error);
  }
}

export function fileFailure(verb: string, path: string, error: unknown): Refusal {
  if (error instanceof Refusal) return error;
  const cause = getSystemErrorMap().get((error as NodeJS.ErrnoException).errno ?? 0)?.[1] ?? messageOf(error);
  return new Refusal("unreadable", `cannot ${verb} ${nameOf(path)}: ${cause}`);
}

/** Most files are keys and settings, and a buffer of this size comes from a pool. */
const SMALL_FILE = 2048;

/** Reads a file, a pipe or a device, and stops once it is past the limit. */
export function readBytes(path: string, limit: number = LIMITS.bytes): Buffer {
  const chunks: Buffer[] = [];
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, "r");
    for (let size = 0, read = -1; read !== 0 && size <= limit; size += read) {
      const chunk = Buffer.allocUnsafe(size < SMALL_FILE ? SMALL_FILE : 65_536);
      read = readSync(descriptor, chunk);
      chunks.push(chunk.subarray(0, read));
    }
    return Buffer.concat(chunks);
  } catch (error) {
    throw fileFailure("read", path, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

let stdinTaken = false;

export function takeStdin(): AsyncIterable<Buffer> {
  if (stdinTaken) throw new Refusal("usage", "only one input can come from stdin");
  stdinTaken = true;
  return process.stdin;
}

async function readStdin(limit: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of takeStdin()) {
    size += chunk.length;
    chunks.push(chunk);
    if (size > limit) break;
  }
  return Buffer.concat(chunks);
}

export function decode(bytes: Uint8Array, limit: number = LIMITS.bytes): string {
  if (bytes.length > limit) throw tooLarge(limit);
  try {
    return toText(bytes, { fatal: true });
  } catch {
    throw new Refusal("malformed", "not text: save it as UTF-8, or as UTF-16 with a byte-order mark");
  }
}

export async function readInput(path: string, limit: number = LIMITS.bytes): Promise<Buffer> {
  return path === "-" ? readStdin(limit) : readBytes(userPath(path), limit);
}

/** The text of one of the verifier's own inputs, which is "cannot decide" when it is not text. */
export async function readText(path: string, limit: number = LIMITS.bytes): Promise<string> {
  const bytes = await readInput(path, limit);
  return within(nameOf(path), () => decode(bytes, limit), "unreadable");
}

/** Whether two paths name one regular file. */
export function isSameFile(...paths: [string, string]): boolean {
  const [a, b] = paths.map((path) => statSync(path, { throwIfNoEntry: false }));
  return Boolean(a?.isFile() && a.dev === b?.dev && a.ino === b.ino);
}
