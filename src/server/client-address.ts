/** Whose allowance a request draws on. Anyone can write `X-Forwarded-For`, so only a named proxy's word counts. */

import type { IncomingMessage } from "node:http";
import { BlockList, isIP } from "node:net";
import { quote } from "../core/base/refusal.js";
import { usage } from "../core/base/usage.js";

export type ClientAddress = (request: IncomingMessage) => string;

const familyOf = (address: string): "ipv4" | "ipv6" => (isIP(address) === 6 ? "ipv6" : "ipv4");

/** Some proxies add the client's port. */
const withoutPort = (hop: string): string => hop.trim().replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2");

/** Each proxy is an IP address, or a range such as `10.0.0.0/8`. */
export function clientAddressBehind(proxies: readonly string[] = []): ClientAddress {
  const trusted = new BlockList();
  for (const proxy of proxies) {
    const [, address = "", bits] = /^([^/]+)(?:\/(\d+))?$/.exec(proxy) ?? [];
    const most = isIP(address) === 6 ? 128 : 32;
    if (!isIP(address) || Number(bits) > most)
      throw usage(`the proxy ${quote(proxy)} must be an IP address, or a range such as 10.0.0.0/8`);
    trusted.addSubnet(address, Number(bits ?? most), familyOf(address));
  }
  return ({ socket, headers }) => {
    let address = socket.remoteAddress ?? "";
    if (proxies.length === 0) return address;
    // Each proxy appends the address that it heard from, and the client wrote whatever comes before.
    for (const hop of String(headers["x-forwarded-for"]).split(",").map(withoutPort).reverse()) {
      if (!isIP(hop) || !trusted.check(address, familyOf(address))) break;
      address = hop;
    }
    return address;
  };
}
