/** The flags that say where an MCP server is, and where its clients are. */

import { basename } from "node:path";
import { usage } from "../../core/index.js";
import type { Connect } from "../../guards/mcp/index.js";
import { type Address, childEnvironment, guardEnvironment } from "../../system/index.js";
import type { Operand } from "../framework/command.js";
import { type Given, many, one, toggle, type Value } from "../framework/flag.js";
import { FILE, listOf, parsed } from "./values.js";

function webUrl(given: string): URL | undefined {
  return /^https?:\/\//i.test(given) && URL.canParse(given) ? new URL(given) : undefined;
}

export const ADDRESS: Value<Address> = parsed("address", "a port, or HOST:PORT", (given) => {
  const [, host = "127.0.0.1", port] = /^(?:([\w.-]+|\[[\da-f:.]+\]):)?(\d{1,5})$/i.exec(given) ?? [];
  return Number(port) < 65_536 ? { host: host.replace(/[[\]]/g, ""), port: Number(port) } : undefined;
});

const ORIGIN = parsed("origin", "an origin such as https://app.example.com", (given) =>
  /^[a-z][a-z\d+.-]*:\/\/[^\s/*]+\/?$/i.test(given) ? (webUrl(given)?.origin ?? given.replace(/\/$/, "")) : undefined,
);

const HOST = parsed("name", "a host name, with no port", (given) =>
  /^(?:[\w.-]+|\[[\da-f:.]+\])$/i.test(given) ? given.toLowerCase() : undefined,
);

export const SERVER_OPERAND: Operand = { syntax: "[server...]", help: "after --, the command that starts the server" };

export const UPSTREAM_FLAGS = {
  upstream: one(
    parsed("url", "an http or https URL", webUrl),
    "the server's Streamable HTTP endpoint, in place of a command",
  ),
  upstreamHeaders: one(FILE, "send it these headers, one 'Name: value' a line"),
};

export const BEHIND_TLS_FLAG = {
  behindTls: toggle("a proxy in front ends TLS, so plain HTTP may listen beyond loopback"),
};

export const LISTEN_FLAGS = {
  listen: one(ADDRESS, "serve Streamable HTTP at /mcp, not stdio: a port on loopback, or HOST:PORT"),
  ...BEHIND_TLS_FLAG,
  allowOrigin: many<string>(listOf(ORIGIN), "with --listen, accept this Origin"),
  allowHost: many<string>(listOf(HOST), "with --listen, accept this Host besides loopback's"),
};

/** They bring in Node's HTTP modules, which no other command should wait for. */
export const loadTransports = (): Promise<typeof import("../../guards/mcp/transports/index.js")> =>
  import("../../guards/mcp/transports/index.js");

const isOurGuard = ([program = "", ...words]: string[]): boolean =>
  basename(program) === "trustchain" && words[0] === "mcp" && words[1] === "guard";

export async function serverOf(
  { upstream, upstreamHeaders }: Given<typeof UPSTREAM_FLAGS>,
  command: string[],
): Promise<Connect> {
  if (upstream && command.length > 0) throw usage("give a command after --, or --upstream, but not both");
  const { childServer, httpServer, readHeaders } = await loadTransports();
  if (upstream) return httpServer(upstream, upstreamHeaders === undefined ? {} : await readHeaders(upstreamHeaders));
  if (!command[0]) throw usage("name the server", "put its command after --, or give --upstream URL");
  if (upstreamHeaders !== undefined) throw usage("--upstream-headers needs --upstream");
  return childServer(command, isOurGuard(command) ? guardEnvironment() : childEnvironment());
}
