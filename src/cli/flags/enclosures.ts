/** The flags for what travels with a call, and the signing of one. */

import {
  APPROVAL,
  ASSESSMENT,
  type Chain,
  type InvokeOptions,
  invokeUnder,
  LIMITS,
  openBelief,
  type Proof,
  parseJson,
  Refusal,
  type Statement,
  type StatementType,
  soleAudience,
  splitLines,
} from "../../core/index.js";
import { signInRun } from "../../guards/sandbox/inside/index.js";
import { hashOfInput } from "../../system/index.js";
import { signTyped } from "../framework/command.js";
import { type Given, many } from "../framework/flag.js";
import { readDocumentWith } from "../io/documents.js";
import { runFolder } from "./in-run.js";
import { type SIGNER_FLAGS, signerOf } from "./signer.js";
import { FILE } from "./values.js";

export const ENCLOSURE_FLAGS = {
  approval: many(FILE, "attach an approval of this call"),
  assessment: many(FILE, "attach a mediator's assessment of this call"),
  belief: many(FILE, "attach a belief, for a rule that needs an argument to be vouched for"),
  input: many(FILE, "sign that the call relied on this file, or on whatever has this SHA-256"),
};

/** A file may hold several, joined with `cat`. */
async function readStatements<P>(type: StatementType<P>, paths: readonly string[] = []): Promise<Statement[]> {
  const read = (text: string): Statement[] => {
    const lines = splitLines(text, LIMITS.bytes);
    if (lines.length === 0 || lines.length > LIMITS.statements) {
      throw new Refusal("malformed", `expected 1 to ${LIMITS.statements} statements of type ${type.type}`);
    }
    return lines.map((line) => type.open(parseJson(line.text)).wire);
  };
  return (await Promise.all(paths.map((path) => readDocumentWith(path, read)))).flat();
}

export async function signCall(
  chain: Chain,
  { action, args }: Pick<InvokeOptions, "action" | "args">,
  flags: Given<typeof ENCLOSURE_FLAGS & typeof SIGNER_FLAGS> & { audience?: string },
): Promise<Proof> {
  const approvals = await readStatements(APPROVAL, flags.approval);
  const assessments = await readStatements(ASSESSMENT, flags.assessment);
  const beliefs = await Promise.all((flags.belief ?? []).map((path) => readDocumentWith(path, openBelief)));
  const inputs = await Promise.all((flags.input ?? []).map(hashOfInput));
  const audience = flags.audience ?? soleAudience(chain);
  const call = { action, args, audience, inputs, approvals, assessments, beliefs: beliefs.map(({ wire }) => wire) };
  const run = runFolder();
  if (run) return signTyped(async () => (await signInRun(run, chain, call)).proof);
  const invoker = await signerOf(flags, chain.leaf.delegate);
  return signTyped(() => invokeUnder(invoker, chain, { ...call, now: Date.now() }));
}
