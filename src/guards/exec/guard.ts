/** The gate before a command. */

import type { Admission, Attempt, Gatekeeper, Outcome } from "../../gate/gatekeeper.js";
import { lookAtProof } from "../../gate/look/index.js";
import { type Action, actOn, type Guarded, passFor, type Warn } from "../../gate/step.js";
import { admitAndWait, type Wait } from "../../gate/waiting.js";
import { fileFailure } from "../../system/files.js";
import { type Ran, runCommand } from "../../system/process/foreground.js";
import type { Template } from "./template.js";

export interface CommandCall extends Required<Pick<Attempt, "call">> {
  /** It is asked again each time that the call is presented. */
  proof(): Promise<Attempt["proof"]>;
  readonly wait?: Wait;
  readonly template: Template;
  /** Arguments that a token may limit though they never reach the command. */
  readonly declared?: readonly string[];
  /** Where the command's stdout goes. */
  readonly sink: NodeJS.WriteStream;
}

export function outcomeOf({ ending, duration_ms, output }: Ran): Outcome {
  return { status: ending, duration_ms, output };
}

/** Runs the command, filled from the signed arguments, once its call is on record. It rejects if that cannot start. */
export async function guardCommand(gate: Gatekeeper, given: CommandCall, warn: Warn): Promise<Guarded<Ran>> {
  const { proof, call, template, declared = [], sink, wait } = given;
  // Whoever states the whole of the arguments answers for each of them.
  const accounted = (name: string): boolean => call.args !== undefined || declared.includes(name);
  const action: Action<Ran, Admission & { ok: true }> = {
    run({ authenticated: { invocation } }) {
      const argv = template.fill(invocation.args);
      return runCommand(argv, sink).catch((error: unknown) => {
        throw fileFailure("start", argv[0] as string, error);
      });
    },
    conclusionOf: outcomeOf,
    failure: { status: "not started", duration_ms: 0 },
  };
  const objection: Attempt["objection"] = (genuine) => template.objection(genuine, accounted);
  const next = async (): Promise<Attempt> => ({
    proof: await proof(),
    call,
    via: "exec",
    objection,
    touches: lookAtProof,
  });
  const pass = await passFor(gate, admitAndWait(gate, next, wait, warn), warn);
  return pass.ok ? actOn(pass, action) : pass;
}
