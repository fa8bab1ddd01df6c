/** What a run and the commands inside it say to each other. Each request is a POST through the run's proxy. */

import * as v from "valibot";
import { anyJson, anyObject, hex32 } from "../../../core/json/shape.js";

/** The files that the run writes into its folder, which `TRUSTCHAIN_RUN` names. */
export const FILES = { hook: "hook", control: "control.json" } as const;

export const ROUTES = { hook: "/hook/", sign: "/sign" } as const;

/** How to reach the run from inside. */
export interface Control {
  readonly proxy: { readonly host: string; readonly port: number; readonly authorization: string };
  /** The `HOST:PORT` of the control server, which only the proxy can reach. */
  readonly server: string;
}

/** A call to sign. The run builds the invocation itself, so nothing else can be signed with its key. */
export const callShape = v.strictObject({
  /** The id of the last link of the token that the caller means. */
  token: hex32,
  action: v.string(),
  args: v.optional(anyJson),
  audience: v.optional(v.string()),
  inputs: v.optional(v.array(hex32)),
  approvals: v.optional(v.array(anyObject)),
  assessments: v.optional(v.array(anyObject)),
  beliefs: v.optional(v.array(anyObject)),
});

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
