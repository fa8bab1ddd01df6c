/** One HTTP exchange, within a time and a size. It follows no redirect. */
import type { IncomingHttpHeaders } from "node:http";
import { messageOf, Refusal } from "../core/base/refusal.js";
import { formatDuration } from "../core/base/time.js";
import { usage } from "../core/base/usage.js";
import { readBody } from "./http-body.js";
import { type Incoming, type Outgoing, proxyFor, requestByProxy } from "./http-proxy.js";

export interface Exchange {
  /** What to post, which is JSON unless `headers` say otherwise. Without it, the request is a GET. */
  readonly body?: string;
  readonly headers?: Outgoing["headers"];
  /** In milliseconds, until the answer's last byte. */
  readonly timeout: number;
  readonly maxBytes: number;
}

export interface Reply {
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Buffer;
}

export const isWebUrl = (text: string): boolean => /^https?:\/\//i.test(text);

/** Refuses a URL that would carry a password into messages and logs. */
export function plainUrl(text: string): URL {
  const url = isWebUrl(text) && URL.canParse(text) ? new URL(text) : undefined;
  if (!url) throw usage("it must be an http:// or https:// URL");
  if (url.username || url.password) throw usage("the URL must hold no user name or password");
  return url;
}

async function requestDirectly(url: URL, outgoing: Outgoing): Promise<Incoming> {
  const { request } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  const { body, ...options } = outgoing;
  return new Promise((resolve, reject) => {
    const sent = request(url, options);
    let isAnswered = false;
    sent.on("response", (response) => {
      isAnswered = true;
      resolve(response);
    });
    sent.on("error", (error: NodeJS.ErrnoException) => {
      // The server may close an idle connection just as it is used again.
      if (sent.reusedSocket && !isAnswered && error.code === "ECONNRESET") resolve(requestDirectly(url, outgoing));
      else reject(error);
    });
    sent.end(body);
  });
}

/** Rejects with `server_unavailable` or `timed_out`. */
export async function exchange(url: URL, { body, headers, timeout, maxBytes }: Exchange): Promise<Reply> {
  const stop = new AbortController();
  const outgoing: Outgoing =
    body === undefined
      ? { method: "GET", headers: { ...headers }, signal: stop.signal }
      : { method: "POST", headers: { "content-type": "application/json", ...headers }, body, signal: stop.signal };
  const ask = async (): Promise<Reply> => {
    const proxy = proxyFor(url);
    const response = await (proxy ? requestByProxy(proxy, url, outgoing) : requestDirectly(url, outgoing));
    return { status: response.statusCode ?? 0, headers: response.headers, body: await readBody(response, maxBytes) };
  };
  return new Promise((resolve, reject) => {
    const fail = (refusal: Refusal): void => {
      reject(refusal);
      stop.abort();
    };
    const timer = setTimeout(() => {
      fail(new Refusal("timed_out", `${url.origin} did not answer within ${formatDuration(timeout)}`));
    }, timeout);
    ask()
      .then(resolve, (error) =>
        fail(new Refusal("server_unavailable", `${url.origin} gave no answer: ${causeOf(error)}`)),
      )
      .finally(() => clearTimeout(timer));
  });
}

const causeOf = (error: unknown): string => messageOf(error) || String((error as NodeJS.ErrnoException).code);
