/** Asking the run that this process is inside to sign a call, to put it to the gate, or to lend a token. */

import type { IncomingMessage } from "node:http";
import { join } from "node:path";
import { LIMITS } from "../../../core/base/limits.js";
import { messageOf, Refusal } from "../../../core/base/refusal.js";
import { usage } from "../../../core/base/usage.js";
import { toJson } from "../../../core/json/input.js";
import { parseJson } from "../../../core/json/parse.js";
import { writeJson } from "../../../core/json/write.js";
import type { SignedCall } from "../../../core/mint/mint.js";
import type { Chain } from "../../../core/token/chain.js";
import { openToken } from "../../../core/verify/authenticate.js";
import type { CallToSign, Cleared, Holder } from "../../../gate/handle/holder.js";
import type { Warn } from "../../../gate/step.js";
import { decode, readBytes } from "../../../system/files.js";
import { readBody } from "../../../system/http-body.js";
import { type Control, type Failure, FILES, type Replies, type Route } from "./protocol.js";

/** The run's key may need a touch. */
const PATIENCE = 120_000;

async function post({ proxy, server }: Control, route: Route, body: string, signal?: AbortSignal): Promise<Buffer> {
  const { request } = await import("node:http");
  const response = await new Promise<IncomingMessage>((resolve, reject) => {
    const options = {
      host: proxy.host,
      port: proxy.port,
      method: "POST",
      path: `http://${server}/${route}`,
      headers: { host: server, "proxy-authorization": proxy.authorization },
      agent: false,
      signal: route === "admit" ? signal : AbortSignal.timeout(PATIENCE),
    };
    request(options, resolve).on("error", reject).end(body);
  });
  const bytes = await readBody(response, LIMITS.bytes);
  if (response.statusCode !== 200) throw new Error(`its status is ${response.statusCode}`);
  return bytes;
}

const refusalFrom = ({ code, message, hint, link, caveat }: Failure): Refusal =>
  new Refusal(code, message, { hint, link, caveat });

/** `folder` is the run's. It rejects with the run's refusal. */
async function ask<R extends Route>(
  folder: string,
  route: R,
  fields: object,
  signal?: AbortSignal,
): Promise<Replies[R]> {
  const control: Control = JSON.parse(decode(readBytes(join(folder, FILES.control))));
  const bytes = await post(control, route, writeJson(toJson(fields)), signal).catch((error: unknown) => {
    if (signal?.aborted) throw new Refusal("cancelled", "the call was cancelled before it was allowed");
    throw new Refusal("server_unavailable", `trustchain run gave no answer: ${messageOf(error)}`);
  });
  const reply = parseJson(decode(bytes)) as unknown as { readonly error?: Failure };
  if (reply.error) throw refusalFrom(reply.error);
  return reply as Replies[R];
}

export const signInRun = (folder: string, chain: Chain, call: CallToSign): Promise<SignedCall> =>
  ask(folder, "sign", { ...call, token: chain.leaf.id });

/** A holder whose key is with the run. */
export function holderInRun(folder: string, chain: () => Chain, warn: Warn): Holder {
  const concluding =
    (record: number): Cleared["conclude"] =>
    ({ status, output = null }) =>
      ask(folder, "conclude", { record, status, output }).then(
        (outcome) => outcome.record,
        (error: unknown) => {
          warn(`the outcome of record ${record} was not recorded: ${messageOf(error)}`);
          return null;
        },
      );
  return {
    chain,
    sign: (call) => signInRun(folder, chain(), call),
    async admit(call, wait, signal) {
      const fields = { ...call, token: chain().leaf.id, wait: wait && Math.min(wait, Number.MAX_SAFE_INTEGER) };
      const reply = await ask(folder, "admit", fields, signal);
      if ("refused" in reply) return { ok: false, record: reply.record, error: refusalFrom(reply.refused) };
      return { ok: true, admission: reply, conclude: concluding(reply.record) };
    },
    async lend(caveats) {
      const lent = openToken((await ask(folder, "lend", { token: chain().leaf.id, caveats })).token);
      const end = async (): Promise<void> => void (await ask(folder, "end", { token: lent.leaf.id }));
      return { ...holderInRun(folder, () => lent, warn), end };
    },
    async pass() {
      throw usage(
        "a run's token cannot be passed to another key, which could use it outside the sandbox",
        "start this agent outside trustchain run, or use a helper",
      );
    },
    end: async () => undefined,
  };
}
