import { once } from "node:events";
import type { Server } from "node:http";
import type { AddressInfo } from "node:net";
import { messageOf } from "../core/base/refusal.js";
import { usage } from "../core/base/usage.js";

export interface Address {
  readonly host: string;
  readonly port: number;
}

/** Starts listening, and gives the `HOST:PORT` of a URL. Port 0 picks a free one. */
export async function listen(server: Server, { host, port }: Address): Promise<string> {
  await once(server.listen(port, host), "listening").catch((error: unknown) => {
    throw usage(`cannot listen: ${messageOf(error)}`);
  });
  return `${host.includes(":") ? `[${host}]` : host}:${(server.address() as AddressInfo).port}`;
}
