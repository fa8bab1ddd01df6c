/** Running the user's model. It gives findings or it fails, and either way its process group is ended. */
import { spawn } from "node:child_process";
import { attempt, Refusal } from "../core/base/refusal.js";
import { formatDuration, MILLISECONDS } from "../core/base/time.js";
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
const STDERR_SHOWN = 300;

const failed = (cause: string, hint?: string): Refusal =>
  new Refusal("model_failed", `there is no assessment: the model ${cause}`, { hint });

function endGroup(leader: number | undefined): void {
  try {
    if (leader !== undefined) process.kill(-leader, "SIGKILL");
  } catch {
    // It has ended already.
  }
}

function run({ command, env, timeout = 2 * MILLISECONDS.m, signal }: Model, prompt: string): Promise<Buffer> {
  if (!(timeout > 0 && timeout <= MILLISECONDS.d)) throw new Refusal("usage", "a model may take a day at most");
  if (signal?.aborted) throw failed("was interrupted");
  return new Promise((resolve, reject) => {
    // A session of its own gives it a group to end, and no terminal to write to.
    const child = spawn(command, { shell: true, detached: true, env });
    const answer: Buffer[] = [];
    let [size, stderr] = [0, ""];
    const finish = (cause?: string): void => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", interrupt);
      if (child.exitCode === null && child.signalCode === null) endGroup(child.pid);
      for (const stream of child.stdio) stream?.destroy();
      const said = stderr.trim().toWellFormed();
      if (cause) reject(failed(cause, said ? `its stderr ended with ${oneLine(said)}` : undefined));
      else resolve(Buffer.concat(answer));
    };
    const interrupt = (): void => finish("was interrupted");
    const timer = setTimeout(() => finish(`did not answer within ${formatDuration(timeout)}`), timeout);
    signal?.addEventListener("abort", interrupt);
    child.stdout.on("data", (chunk: Buffer) => {
      size += chunk.length;
      if (size > ANSWER_BYTES) finish(`wrote more than ${ANSWER_BYTES / 1024} KiB`);
      else answer.push(chunk);
    });
    child.stderr.setEncoding("utf8").on("data", (text: string) => {
      stderr = (stderr + text).slice(-STDERR_SHOWN);
    });
    child.on("error", ({ message }) => finish(`could not be started: ${message}`));
    // Whatever it left running would otherwise hold its output open.
    child.on("exit", () => endGroup(child.pid));
    child.on("close", (status, by) => {
      finish(by ? `was ended by ${by}` : status === 0 ? undefined : `exited with status ${status}`);
    });
    child.stdin.on("error", () => undefined).end(prompt);
  });
}

/** Asks a model to challenge the material. Rejects with `model_failed` unless it exits 0 with findings, in time. */
export async function challenge(material: Material, model: Model): Promise<Findings> {
  const answer = await run(model, promptFor(material));
  const findings = attempt(() => parseAnswer(answer.toString()));
  if (!(findings instanceof Refusal)) return findings;
  throw failed(
    `answered out of shape: ${findings.message}`,
    "it must write one JSON object and nothing else; use its JSON mode, and turn off any printed reasoning",
  );
}
