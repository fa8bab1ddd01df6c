/** The secret that a listener asks of its clients, as a bearer token. */
import { timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { usage } from "../../../core/base/usage.js";
import { sha256 } from "../../../core/crypto/hash.js";
import { nameOf, readText } from "../../../system/files.js";

export async function readSecret(path: string): Promise<string> {
  const secret = (await readText(path, 4096)).trim();
  if (/^[!-~]{16,}$/.test(secret)) return secret;
  throw usage(`${nameOf(path)} must hold one secret of at least 16 ASCII characters, with no space`);
}

export function showsSecret({ headers }: IncomingMessage, secret: string): boolean {
  const shown = /^bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1] ?? "";
  return timingSafeEqual(Buffer.from(sha256(shown)), Buffer.from(sha256(secret)));
}
