/** Requests that `HTTPS_PROXY`, `HTTP_PROXY` and `NO_PROXY` have a say in. The library is loaded only for those. */
import type { IncomingHttpHeaders } from "node:http";
import type { Readable } from "node:stream";
import type { Dispatcher } from "undici";
import { isLoopback } from "./http-access.js";

export interface Outgoing {
  readonly method: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly body?: string | Buffer;
  readonly signal: AbortSignal;
}

/** As much of Node's `IncomingMessage` as a response by way of a proxy has too. */
export interface Incoming extends Readable {
  readonly statusCode?: number;
  readonly headers: IncomingHttpHeaders;
  readonly complete?: boolean;
}

const variableFor = ({ protocol }: URL): string => (protocol === "https:" ? "HTTPS_PROXY" : "HTTP_PROXY");

/** Loopback has no proxy. One on another machine would reach its own, and could read and change plain HTTP. */
export function proxyFor(url: URL): string | undefined {
  const name = variableFor(url);
  const proxy = (process.env[name.toLowerCase()] || process.env[name])?.trim();
  if (!proxy || isLoopback(url.hostname)) return undefined;
  return proxy.includes("://") ? proxy : `http://${proxy}`;
}

/** Giving a request up does not end the wait for its tunnel, which would keep the process alive. */
const TUNNEL_WAIT = 10_000;

const dispatchers = new Map<string, Dispatcher>();

/** Goes through the proxy, unless `NO_PROXY` names the host. It follows no redirect, and only `signal` limits its time. */
export async function requestByProxy(proxy: string, url: URL, outgoing: Outgoing): Promise<Incoming> {
  const { EnvHttpProxyAgent, Pool, request } = await import("undici");
  // The proxy's URL may hold a password, so a message names only its variable.
  if (!URL.canParse(proxy)) throw new Error(`${variableFor(url)} is not a URL`);
  const dispatcher =
    dispatchers.get(proxy) ??
    new EnvHttpProxyAgent({
      httpProxy: proxy,
      httpsProxy: proxy,
      // Many proxies open tunnels only to port 443, so plain HTTP is forwarded.
      proxyTunnel: false,
      clientFactory: (origin, options) => new Pool(origin, { ...options, headersTimeout: TUNNEL_WAIT }),
    });
  dispatchers.set(proxy, dispatcher);
  const login = decodeURIComponent(`${url.username}:${url.password}`);
  const basic = login === ":" ? {} : { authorization: `Basic ${Buffer.from(login).toString("base64")}` };
  const headers = { ...basic, ...outgoing.headers };
  try {
    const response = await request(url, { ...outgoing, headers, dispatcher, headersTimeout: 0, bodyTimeout: 0 });
    // Whoever reads the body still gets its error. One that is thrown away must not end the process.
    response.body.on("error", () => undefined);
    return Object.assign(response.body, { statusCode: response.statusCode, headers: response.headers });
  } catch (error) {
    throw new Error(`${(error as Error).message} (${variableFor(url)} is set)`);
  }
}
