/** Who may speak to a listener. A web page can reach loopback, directly or by rebinding a name, and must not get in. */
import { timingSafeEqual } from "node:crypto";
import type { IncomingMessage } from "node:http";
import { usage } from "../../../core/base/usage.js";
import { sha256 } from "../../../core/crypto/hash.js";
import { nameOf, readText } from "../../../system/files.js";

import { isLoopback } from "../../../system/http-access.js";

export interface Access {
  /** Origins to accept besides the listener's own. */
  readonly origins?: readonly string[];
  /** Names to accept in `Host` besides loopback's. */
  readonly hosts?: readonly string[];
}

export function forbidden(
  { headers, socket }: IncomingMessage,
  { origins = [], hosts = [] }: Access,
): string | undefined {
  const { host = "", origin } = headers;
  const name = host.toLowerCase().replace(/:\d+$/, "");
  // Reached from another machine, a listener cannot know its own names unless it is told them.
  const checksHost = hosts.length > 0 || isLoopback(socket.localAddress ?? "");
  if (checksHost && !isLoopback(name) && !hosts.includes(name)) return "this Host is not allowed (see --allow-host)";
  if (origin === undefined || origins.includes(origin) || (isLoopback(name) && origin === `http://${host}`)) {
    return undefined;
  }
  return "this Origin is not allowed (see --allow-origin)";
}

/** The secret that a listener asks of its clients, as a bearer token. */
export async function readSecret(path: string): Promise<string> {
  const secret = (await readText(path, 4096)).trim();
  if (/^[!-~]{16,}$/.test(secret)) return secret;
  throw usage(`${nameOf(path)} must hold one secret of at least 16 ASCII characters, with no space`);
}

export function showsSecret({ headers }: IncomingMessage, secret: string): boolean {
  const shown = /^bearer +(.+)$/i.exec(headers.authorization ?? "")?.[1] ?? "";
  return timingSafeEqual(Buffer.from(sha256(shown)), Buffer.from(sha256(secret)));
}
