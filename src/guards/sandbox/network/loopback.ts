/** Inside, loopback is the sandbox's own. This opens a way to the servers that the token names on the machine's. */

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Chain } from "../../../core/token/chain.js";
import { isLoopback } from "../../../system/http-access.js";
import { addressOf, type NamedServer, namedServers } from "./machine.js";
import { RELAY_SCRIPT } from "./relay.js";

export interface Loopback {
  /** These replace the runtime's own, which would also keep private networks from the proxy. */
  readonly env: Readonly<Record<string, string>>;
  /** A command to run inside before the program. It ends once the relay listens, and fails if it cannot. */
  readonly relay?: readonly string[];
}

const OWN_HOSTS = ["localhost", "127.0.0.1", "::1", "0.0.0.0"];

/** The runtime listens on these inside. */
const PROXY_PORTS = [1080, 3128];

const START = `{ NODE_OPTIONS= NODE_EXTRA_CA_CERTS= "$0" "$@" </dev/null 2>&1 & } | {
  read -r said
  [ "$said" = ready ] || { echo "error: the relay to the machine's loopback did not start: $said" >&2; exit 1; }
}`;

/** Only Linux gives the sandbox a loopback of its own. */
function canRelay({ port }: NamedServer): boolean {
  return process.platform === "linux" && port !== undefined && port >= 1024 && !PROXY_PORTS.includes(port);
}

type Listener = { readonly address: string; readonly port: number | undefined; readonly hosts: string[] };

function listenersFor(servers: readonly NamedServer[]): Listener[] {
  const listeners = new Map<string, Listener>();
  for (const { hostname, port } of servers) {
    for (const address of hostname.endsWith("localhost") ? ["127.0.0.1", "::1"] : [addressOf(hostname)]) {
      const key = `${address} ${port}`;
      const hosts = new Set(listeners.get(key)?.hosts).add(hostname);
      listeners.set(key, { address, port, hosts: [...hosts] });
    }
  }
  return [...listeners.values()];
}

/** `folder` is the run's, which the program can read at the same path. */
export function loopbackOf(chain: Chain, folder: string): Loopback {
  const servers = namedServers(chain).filter(({ hostname }) => isLoopback(hostname) || hostname.endsWith(".localhost"));
  const proxied = servers.filter((server) => !canRelay(server)).map(({ hostname }) => addressOf(hostname));
  const direct = OWN_HOSTS.filter((host) => !proxied.includes(host)).join(",");
  const env = { NO_PROXY: direct, no_proxy: direct };
  const listeners = listenersFor(servers.filter(canRelay));
  if (listeners.length === 0) return { env };
  const script = join(folder, "relay.cjs");
  writeFileSync(script, RELAY_SCRIPT);
  return { env, relay: ["/bin/sh", "-c", START, process.execPath, script, JSON.stringify(listeners)] };
}
