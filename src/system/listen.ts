import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf, Refusal } from "../core/base/refusal.js";
import { usage } from "../core/base/usage.js";
import { isLoopback } from "./http-access.js";

export interface Address {
  readonly host: string;
  readonly port: number;
}

/** Refuses to serve plain HTTP where other machines can reach it, unless TLS ends in front of the listener. */
export function checkPlainHttp({ host }: Address, behindTls: boolean | undefined): void {
  if (isLoopback(host.toLowerCase()) || behindTls === true) return;
  throw new Refusal("usage", `plain HTTP on ${host} would let anyone on the way read a proof, and use it first`, {
    hint: "listen on loopback or serve TLS; if a proxy in front ends TLS, set behindTls",
    topic: "plain_http",
  });
}

/** Starts listening, and gives the `HOST:PORT` of a URL. Port 0 picks a free one. */
export async function listen(server: Server, { host, port }: Address): Promise<string> {
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    throw usage(`cannot listen: ${messageOf(error)}`);
  });
  return `${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
}
