/** Asking the run that this process is inside to sign a call. */

import type { IncomingMessage } from "node:http";
import { join } from "node:path";
import { LIMITS } from "../../../core/base/limits.js";
import { messageOf, Refusal, type RefusalCode, type RefusalDetails } from "../../../core/base/refusal.js";
import { toJson } from "../../../core/json/input.js";
import { parseJson } from "../../../core/json/parse.js";
import { writeJson } from "../../../core/json/write.js";
import type { InvokeOptions, SignedCall } from "../../../core/mint/mint.js";
import type { Chain } from "../../../core/token/chain.js";
import { decode, readBytes } from "../../../system/files.js";
import { readBody } from "../../../system/http-body.js";
import { type Control, FILES, ROUTES } from "./protocol.js";

/** The run's key may need a touch. */
const PATIENCE = 120_000;

type Reply = SignedCall | { readonly error: RefusalDetails & { code: RefusalCode; message: string } };

async function post({ proxy, server }: Control, body: string): Promise<Buffer> {
  const { request } = await import("node:http");
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const options = {
      host: proxy.host,
      port: proxy.port,
      method: "POST",
      path: `http://${server}${ROUTES.sign}`,
      headers: { host: server, "proxy-authorization": proxy.authorization },
      agent: false,
      signal: AbortSignal.timeout(PATIENCE),
    };
    request(options, resolve).on("error", reject).end(body);
  });
  const bytes = await readBody(response, LIMITS.bytes);
  if (response.statusCode !== 200) throw new Error(`its status is ${response.statusCode}`);
  return bytes;
}

/** `folder` is the run's. It rejects with the run's refusal. */
export async function signInRun(folder: string, chain: Chain, call: Omit<InvokeOptions, "now">): Promise<SignedCall> {
  const control: Control = JSON.parse(decode(readBytes(join(folder, FILES.control))));
  const body = writeJson(toJson({ ...call, token: chain.leaf.id }));
  const bytes = await post(control, body).catch((error: unknown) => {
    throw new Refusal("server_unavailable", `trustchain run gave no answer: ${messageOf(error)}`);
  });
  const reply = parseJson(decode(bytes)) as unknown as Reply;
  if (!("error" in reply)) return reply;
  const { code, message, hint } = reply.error;
  throw new Refusal(code, message, { hint });
}
