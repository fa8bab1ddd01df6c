/** One HTTP exchange, within a time and a size. It follows no redirect. */
import type { IncomingHttpHeaders, IncomingMessage } from "node:http";
import { messageOf, Refusal } from "../core/base/refusal.js";
import { formatDuration } from "../core/base/time.js";
import { usage } from "../core/base/usage.js";
import { readBody } from "./http-body.js";

export interface Exchange {
  /** JSON to post. Without it, the request is a GET. */
  readonly body?: string;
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

/** Rejects with `server_unavailable` or `timed_out`. */
export async function exchange(url: URL, { body, timeout, maxBytes }: Exchange): Promise<Reply> {
  const { request } = url.protocol === "https:" ? await import("node:https") : await import("node:http");
  const headers = body === undefined ? {} : { "content-type": "application/json" };
  const deadline = performance.now() + timeout;
  return new Promise((resolve, reject) => {
    const send = (): void => {
      const sent = request(url, { method: body === undefined ? "GET" : "POST", headers });
      let [isAnswered, isOver] = [false, false];
      const fail = (error: unknown): void => {
        if (isOver) return;
        isOver = true;
        clearTimeout(timer);
        sent.destroy();
        // The server may close an idle connection just as it is used again.
        if (sent.reusedSocket && !isAnswered && (error as NodeJS.ErrnoException).code === "ECONNRESET") send();
        else
          reject(
            error instanceof Refusal && error.code === "timed_out"
              ? error
              : new Refusal("server_unavailable", `${url.origin} gave no answer: ${causeOf(error)}`),
          );
      };
      const timer = setTimeout(() => {
        fail(new Refusal("timed_out", `${url.origin} did not answer within ${formatDuration(timeout)}`));
      }, deadline - performance.now());
      sent.on("error", fail).on("response", (response: IncomingMessage) => {
        isAnswered = true;
        readBody(response, maxBytes).then((bytes) => {
          clearTimeout(timer);
          resolve({ status: response.statusCode ?? 0, headers: response.headers, body: bytes });
        }, fail);
      });
      sent.end(body);
    };
    send();
  });
}

const causeOf = (error: unknown): string => messageOf(error) || String((error as NodeJS.ErrnoException).code);
