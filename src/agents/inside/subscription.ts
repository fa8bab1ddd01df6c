/** Keeps a subscription's login fresh, in the agent's own file outside the sandbox. A failure leaves that file as it was. */

import { mkdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import * as v from "valibot";
import { Refusal } from "../../core/base/refusal.js";
import type { JsonObject } from "../../core/json/value.js";
import { fileFailure } from "../../system/files.js";
import { exchange } from "../../system/http-request.js";
import { replaceFile } from "../../system/save.js";
import type { Secret } from "./model-access.js";
import { jsonText, readJson } from "./settings-files.js";

const EARLY = 5 * 60_000;
const TIMEOUT = 20_000;
const RETRY_AFTER = 30_000;
const STALE_LOCK = 60_000;

const text = v.pipe(v.string(), v.nonEmpty());
const granted = v.object({
  access_token: text,
  refresh_token: v.nullish(text),
  id_token: v.nullish(text),
  expires_in: v.nullish(v.number()),
});

export type Granted = v.InferOutput<typeof granted>;

export interface Tokens {
  readonly access: string | undefined;
  readonly refresh: string | undefined;
  /** In milliseconds since 1970. */
  readonly expires: number;
}

/** How one agent stores and renews its login. */
export interface Subscription {
  readonly file: string;
  readonly tokenUrl: string;
  /** How to log in again. */
  readonly hint: string;
  tokensIn(saved: JsonObject): Tokens;
  /** An object is sent as JSON. */
  request(refreshToken: string): JsonObject | URLSearchParams;
  /** The file's contents with the new tokens. */
  renewed(saved: JsonObject, granted: Granted): JsonObject;
}

export const expiryOf = ({ expires_in }: Granted): number => Date.now() + (expires_in ?? 3600) * 1000;

/** A refresh token works once, so runs take turns. Claude Code's own lock has the same name. */
async function locked<T>(file: string, work: () => Promise<T>): Promise<T> {
  const lock = join(dirname(file), ".oauth_refresh.lock");
  while (!tookLock(lock)) await sleep(100);
  try {
    return await work();
  } finally {
    rmSync(lock, { recursive: true, force: true });
  }
}

function tookLock(lock: string): boolean {
  const held = statSync(lock, { throwIfNoEntry: false });
  if (held && Math.abs(Date.now() - held.mtimeMs) > STALE_LOCK) rmSync(lock, { recursive: true, force: true });
  try {
    mkdirSync(lock);
    return true;
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EEXIST") return false;
    throw fileFailure("write", lock, error);
  }
}

async function ask({ tokenUrl, request, hint }: Subscription, refreshToken: string): Promise<Granted> {
  const failure = (cause: string): Refusal =>
    new Refusal("server_unavailable", `the login was not renewed: ${new URL(tokenUrl).host} ${cause}`, { hint });
  const fields = request(refreshToken);
  const isForm = fields instanceof URLSearchParams;
  const type = isForm ? "application/x-www-form-urlencoded" : "application/json";
  const reply = await exchange(new URL(tokenUrl), {
    body: isForm ? String(fields) : JSON.stringify(fields),
    headers: { "content-type": type, accept: "application/json", "user-agent": "node" },
    timeout: TIMEOUT,
    maxBytes: 2 ** 20,
  }).catch(() => undefined);
  if (!reply) throw failure("gave no answer");
  if (reply.status >= 300) throw failure(`answered with status ${reply.status}`);
  const answer = v.safeParse(v.pipe(v.string(), v.parseJson(), granted), reply.body.toString());
  if (!answer.success) throw failure("sent no token");
  return answer.output;
}

const isDue = ({ expires }: Tokens): boolean => expires - EARLY < Date.now();

export function subscriptionSecret(subscription: Subscription): Secret {
  const { file, hint, tokensIn, renewed } = subscription;
  const stored = (): Tokens => tokensIn(readJson(file));
  let renewing: Promise<void> | undefined;
  let failedAt = 0;
  /** Tokens that could not be written yet, and the one that they replace. */
  let unsaved: { readonly granted: Granted; readonly spent: string } | undefined;

  async function renew(): Promise<void> {
    const tokens = stored();
    if (!isDue(tokens)) return;
    if (!tokens.refresh) throw new Refusal("expired", "the login has expired", { hint });
    if (unsaved?.spent !== tokens.refresh)
      unsaved = { granted: await ask(subscription, tokens.refresh), spent: tokens.refresh };
    const saved = readJson(file);
    // The user may have logged out, or in to another account, in the meantime.
    if (tokensIn(saved).refresh !== unsaved.spent) return;
    const contents = jsonText(renewed(saved, unsaved.granted));
    await replaceFile(file, (write) => write(contents)).catch((error) => {
      throw fileFailure("write", file, error);
    });
    unsaved = undefined;
  }

  async function renewIfDue(): Promise<void> {
    const tokens = stored();
    if (!tokens.access || !isDue(tokens)) return;
    if (tokens.expires > Date.now() && Date.now() - failedAt < RETRY_AFTER) return;
    renewing ??= locked(file, renew).finally(() => {
      renewing = undefined;
    });
    try {
      await renewing;
    } catch (error) {
      failedAt = Date.now();
      // The old token may have minutes left, or the agent may have renewed it outside.
      if (stored().expires <= Date.now()) throw error;
    }
  }

  return async () => {
    await renewIfDue();
    const { access } = stored();
    if (!access) throw new Refusal("unreadable", "the agent has been logged out", { hint });
    return access;
  };
}
