/** Who may speak to a listener. A web page can reach loopback, directly or by rebinding a name, and must not get in. */
import type { IncomingMessage } from "node:http";

export interface Access {
  /** Origins to accept besides the listener's own. */
  readonly origins?: readonly string[];
  /** Names to accept in `Host` besides loopback's. */
  readonly hosts?: readonly string[];
}

export const isLoopback = (host: string): boolean =>
  /^(?:localhost|(?:::ffff:)?127(?:\.\d{1,3}){3}|::1|\[::1\])$/.test(host);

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
