/** Running the user's model. It gives findings or it fails, and either way its process group is ended. */

import { closedOptions } from "../core/base/options.js";
import { attempt, Refusal } from "../core/base/refusal.js";
import { MILLISECONDS } from "../core/base/time.js";
import { capture } from "../system/process/capture.js";
import { type Findings, parseAnswer } from "./findings.js";
import { type Material, oneLine } from "./material.js";
import { promptFor } from "./prompt.js";

export interface Model {
  /** A shell command line, with the prompt on stdin and the answer on stdout. No material is ever put into it. */
  readonly command: string;
  /** All of its environment. Leave out whatever would let it sign. */
  readonly env: Readonly<Record<string, string | undefined>>;
  /** In milliseconds: two minutes if omitted, and a day at most. */
  readonly timeout?: number;
  readonly signal?: AbortSignal;
}

export const ANSWER_BYTES = 256 * 1024;
const failed = (cause: string, hint?: string): Refusal =>
  new Refusal("model_failed", `there is no assessment: the model ${cause}`, { hint });

async function run({ command, env, timeout = 2 * MILLISECONDS.m, signal }: Model, input: string): Promise<Buffer> {
  if (!(timeout > 0 && timeout <= MILLISECONDS.d)) throw new Refusal("usage", "a model may take a day at most");
  const ran = await capture(command, { env, input, timeout, signal, maxBytes: ANSWER_BYTES });
  if ("stdout" in ran) return ran.stdout;
  throw failed(ran.fault, ran.stderr ? `its stderr ended with ${oneLine(ran.stderr)}` : undefined);
}

const checkModel = closedOptions<Model>("the model", { command: "any", env: "any", timeout: "any", signal: "any" });

/** Asks a model to challenge the material. Rejects with `model_failed` unless it exits 0 with findings, in time. */
export async function challenge(material: Material, model: Model): Promise<Findings> {
  checkModel(model);
  const answer = await run(model, promptFor(material));
  const findings = attempt(() => parseAnswer(answer.toString()));
  if (!(findings instanceof Refusal)) return findings;
  throw failed(
    `answered out of shape: ${findings.message}`,
    "it must write one JSON object and nothing else; use its JSON mode, and turn off any printed reasoning",
  );
}
