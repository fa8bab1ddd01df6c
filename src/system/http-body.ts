/** Reading the body of an HTTP request or response. */
import { pipeline } from "node:stream";
import { createBrotliDecompress, createUnzip } from "node:zlib";
import { tooLarge } from "../core/json/parse.js";
import type { Incoming } from "./http-proxy.js";

const DECODERS = new Map([
  ["gzip", createUnzip],
  ["deflate", createUnzip],
  ["br", createBrotliDecompress],
]);

/** The bytes of a body. Some servers compress theirs unasked. */
export function chunksOf(body: Incoming): AsyncIterable<Buffer> {
  const decoder = DECODERS.get(body.headers["content-encoding"]?.toLowerCase() ?? "");
  return decoder ? pipeline(body, decoder(), () => undefined) : body.iterator({ destroyOnReturn: false });
}

/** Throws a refusal as soon as it is known to be past the limit. */
export async function readBody(body: Incoming, limit: number): Promise<Buffer> {
  if (Number(body.headers["content-length"]) > limit) throw tooLarge(limit);
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of chunksOf(body)) {
    size += chunk.length;
    if (size > limit) throw tooLarge(limit);
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}
