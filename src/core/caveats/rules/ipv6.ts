/** IPv6 addresses, as the hosts of URLs. */

export const isIpv6 = (host: string): boolean => host.startsWith("[");

/** The address as a URL gives it: in brackets, in lower case and at its shortest. Undefined if the text is none. */
export function readIpv6(written: string): string | undefined {
  const address = written.replace(/^\[(.*)\]$/, "$1");
  const url = `http://[${address}]/`;
  return /^[\da-f:.]+$/i.test(address) && URL.canParse(url) ? new URL(url).hostname : undefined;
}

/** Mapped, translated, compatible and NAT64 addresses, whose last 32 bits are an IPv4 address. */
const WRAPPED = /^\[(?:::ffff:(?:0:)?|::|64:ff9b::)([\da-f]{1,4}):([\da-f]{1,4})\]$/;

/** The IPv4 address that a host from `readIpv6` leads to. Any other host is given back. */
export function unwrapped(host: string): string {
  const [, ...groups] = WRAPPED.exec(host) ?? [];
  if (groups.length === 0) return host;
  return groups
    .map((group) => Number.parseInt(group, 16))
    .flatMap((group) => [group >> 8, group & 0xff])
    .join(".");
}
