/** What a run and the commands inside it say to each other. Each request is a POST through the run's proxy. */

import * as v from "valibot";
import type { Refusal } from "../../../core/base/refusal.js";
import { anyJson, anyObject, hex32 } from "../../../core/json/shape.js";
import type { SignedCall } from "../../../core/mint/mint.js";
import type { Token } from "../../../core/token/wire.js";
import type { Cleared } from "../../../gate/handle/holder.js";

/** The files that the run writes into its folder, which `TRUSTCHAIN_RUN` names. */
export const FILES = { hook: "hook", control: "control.json" } as const;

export const HOOK_ROUTE = "/hook/";

/** How to reach the run from inside. */
export interface Control {
  readonly proxy: { readonly host: string; readonly port: number; readonly authorization: string };
  /** The `HOST:PORT` of the control server, which only the proxy can reach. */
  readonly server: string;
}

/** `token` is the id of the last link of the token that the caller means. */
const call = {
  token: hex32,
  action: v.string(),
  inputs: v.optional(v.array(hex32)),
  beliefs: v.optional(v.array(anyObject)),
};

/** By their routes. The run builds each invocation and link itself, so nothing else can be signed with its key. */
export const REQUESTS = {
  sign: v.strictObject({
    ...call,
    args: v.optional(anyJson),
    audience: v.optional(v.string()),
    approvals: v.optional(v.array(anyObject)),
    assessments: v.optional(v.array(anyObject)),
  }),
  admit: v.strictObject({ ...call, args: anyJson, touches: v.optional(anyObject), wait: v.optional(v.number()) }),
  conclude: v.strictObject({ record: v.number(), status: v.picklist(["ok", "error"]), output: v.nullable(hex32) }),
  lend: v.strictObject({ token: hex32, caveats: v.array(anyObject) }),
  end: v.strictObject({ token: hex32 }),
};

export type Route = keyof typeof REQUESTS;

export type Failure = ReturnType<Refusal["toJSON"]>;

/** Any request may be answered with `{ error }` instead. */
export interface Replies {
  readonly sign: SignedCall;
  readonly admit: Cleared["admission"] | { readonly refused: Failure; readonly record: number | undefined };
  readonly conclude: { readonly record: number | null };
  readonly lend: { readonly token: Token };
  readonly end: Record<string, never>;
}

/** What the hook command would print and exit with. `stdout` is one line at most. */
export interface HookAnswer {
  readonly status: number;
  readonly stdout: string;
  readonly stderr: string;
}

export interface HookAnswerer {
  /** By each agent's name: how long the script waits for an answer before it blocks the call, in milliseconds. */
  readonly patience: ReadonlyMap<string, number>;
  /** `gone` says that nobody waits for the answer any longer. */
  answer(agent: string, event: () => Promise<Buffer>, gone: AbortSignal): Promise<HookAnswer>;
}
