/** Running the user's models. Each gives findings or it fails, and either way its process group is ended. */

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
const DEFAULT_TIMEOUT = 2 * MILLISECONDS.m;

const failed = (name: string, cause: string, hint?: string): Refusal =>
  new Refusal("model_failed", `there is no assessment: ${name} ${cause}`, { hint });

const checkOptions = closedOptions<Model>("the model", { command: "any", env: "any", timeout: "any", signal: "any" });

function checkModel(model: Model): void {
  checkOptions(model);
  const { timeout = DEFAULT_TIMEOUT } = model;
  if (!(timeout > 0 && timeout <= MILLISECONDS.d)) throw new Refusal("usage", "a model may take a day at most");
}

async function ask(name: string, model: Model, input: string): Promise<Findings> {
  const { command, env, timeout = DEFAULT_TIMEOUT, signal } = model;
  const ran = await capture(command, { env, input, timeout, signal, maxBytes: ANSWER_BYTES });
  if ("fault" in ran)
    throw failed(name, ran.fault, ran.stderr ? `its stderr ended with ${oneLine(ran.stderr)}` : undefined);
  const findings = attempt(() => parseAnswer(ran.stdout.toString()));
  if (!(findings instanceof Refusal)) return findings;
  throw failed(
    name,
    `answered out of shape: ${findings.message}`,
    "it must write one JSON object and nothing else; use its JSON mode, and turn off any printed reasoning",
  );
}

/** Asks a model to challenge the material. Rejects with `model_failed` unless it exits 0 with findings, in time. */
export async function challenge(material: Material, model: Model): Promise<Findings> {
  checkModel(model);
  return ask("the model", model, promptFor(material));
}

/**
 * Asks the models at the same time, each with the same prompt and pipes of its own, and gives their findings in the
 * models' order. The first to fail ends the others. It is named by its number, since a command may hold a secret.
 */
export async function challengeAll(material: Material, models: readonly Model[]): Promise<Findings[]> {
  if (!Array.isArray(models) || models.length === 0) throw new Refusal("usage", "give a list of one or more models");
  for (const model of models) checkModel(model);
  const prompt = promptFor(material);
  const ending = new AbortController();
  const answers = models.map((model, index) => {
    const signal = AbortSignal.any([ending.signal, ...(model.signal ? [model.signal] : [])]);
    return ask(models.length === 1 ? "the model" : `model ${index + 1}`, { ...model, signal }, prompt);
  });
  return Promise.all(answers).finally(() => ending.abort());
}
