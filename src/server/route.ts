/** A route is the shape of its request, and one call of the library. */

import * as v from "valibot";
import { Refusal, within } from "../core/base/refusal.js";
import type { Role } from "../core/crypto/terms.js";
import { shaped, text } from "../core/json/shape.js";
import type { Json } from "../core/json/value.js";
import type { RefusalWire } from "../gate/remote/protocol.js";
import type { Context } from "./context.js";
import { type Login, loginFields, openLogin } from "./login.js";

/** These causes name the gate's own files and hosts, which are for its operator alone. */
export const PRIVATE_CODES: readonly string[] = ["ledger_unavailable", "unreadable", "internal"];

export interface Result {
  /** It is `ok` unless it says otherwise. */
  readonly answer: { readonly ok?: boolean; readonly error?: RefusalWire; readonly [field: string]: unknown };
  /** Whether the request showed that its sender holds a key that counts here. The others are rationed. */
  readonly isCredential: boolean;
  /** Whether the answer's error is one that the sender gave, and so says nothing of the gate. */
  readonly isOwnCause?: boolean;
}

export interface Route {
  /** The fields of the body besides its nonce or, for a signed request, those of its query. */
  readonly fields: v.ObjectEntries;
  readonly isSigned: boolean;
  run(body: Json, context: Context, path: string): Promise<Result>;
}

type Fields<E extends v.ObjectEntries> = v.InferInput<v.StrictObjectSchema<E, undefined>>;

/** The gate signs its answer over the whole request, so a fresh nonce keeps an old answer from fitting. */
const nonce = text(/^[!-~]{16,128}$/, "16 to 128 printable characters, new for each request");

function reader<E extends v.ObjectEntries>(fields: E): (value: Json) => Fields<E> {
  const shape = v.strictObject(fields);
  return (value) => within("the request", () => shaped(shape, value, "request"), "usage");
}

export function route<E extends v.ObjectEntries>(
  fields: E,
  run: (fields: Fields<E>, context: Context) => Promise<Result>,
): Route {
  const read = reader({ nonce, ...fields });
  return { fields, isSigned: false, run: (body, context) => run(read(body) as Fields<E>, context) };
}

const readLogin = reader({ nonce, ...loginFields });

/** A route that any key may ask, in a signed request. */
export function signedRoute<E extends v.ObjectEntries>(
  fields: E,
  run: (query: Fields<E>, context: Context, login: Login) => Promise<Result>,
): Route {
  const read = reader(fields);
  return {
    fields,
    isSigned: true,
    run(body, context, path) {
      const login = openLogin(readLogin(body), context.options.recorder.did, path, Date.now());
      return run(read(login.query), context, login);
    },
  };
}

/** A route for keys with one of these roles. */
export function routeFor<E extends v.ObjectEntries>(
  { roles, rule }: { roles: readonly Role[]; rule: string },
  fields: E,
  run: (query: Fields<E>, context: Context) => Promise<Result["answer"]>,
): Route {
  return signedRoute(fields, async (query, context, login) => {
    if (!(await context.hasRole(login.key, roles)))
      throw new Refusal("not_authorised", `${rule}, and this gate does not count ${login.key} as one`, {
        hint: "sign with a key that has that role in the gate's trust file",
      });
    context.logins.spend(login, true);
    await context.logins.spendInLedger(login);
    return { answer: await run(query, context), isCredential: true };
  });
}
