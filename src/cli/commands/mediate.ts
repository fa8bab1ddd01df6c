import { Refusal } from "../../core/base/refusal.js";
import { addStatement } from "../../ledger/records/entries.js";
import { assess, checkLifetime } from "../../mediation/assess.js";
import { promptFor } from "../../mediation/prompt.js";
import { RECORD_FLAGS, recordMinted } from "../flags/ledger.js";
import { SIGNER_FLAGS, signerOf } from "../flags/signer.js";
import { DURATION, FILE } from "../flags/values.js";
import { defineCommand, excludes } from "../framework/command.js";
import { one, toggle } from "../framework/flag.js";
import { jsonLine } from "../io/output.js";
import { deliver } from "../io/save.js";
import { escapeControls } from "../io/terminal.js";
import { checkSource, FINDINGS_FLAGS, findingsFor, MATERIAL_FLAGS, readMaterial } from "../mediating.js";

/** Prose keeps its lines and tabs, and no other control character. */
const printable = (prose: string): string => `${prose.replace(/[^\n\t]+/g, escapeControls)}\n`;

export const mediate = defineCommand({
  name: "mediate",
  summary: "Challenge a claim or a proposed call, and sign the level of doubt",
  details:
    "A model of your choice, or a person, makes the findings, and a fixed table sets the level, from 0 to 3. Stdout holds the claim or call, shaped by that level. An assessment is an opinion: it can take privilege away, and never adds any.",
  operands: [{ syntax: "[claim]", help: "the claim: text, @FILE, or - for stdin" }],
  flags: {
    ...SIGNER_FLAGS,
    ...MATERIAL_FLAGS,
    ...FINDINGS_FLAGS,
    showPrompt: toggle("print the prompt, and run and sign nothing"),
    ttl: one(DURATION, "how long the assessment holds (default: 15m; 1d at most)"),
    output: one(FILE, "write the signed assessment to this file; with -, to stdout, and the rest to stderr", "o"),
    ...RECORD_FLAGS,
  },
  examples: [
    {
      does: "challenge an answer before passing it on",
      line: "mediate @answer.txt --context @chat.txt --key mediator --model-command ./ask-model",
    },
    {
      does: "assess a call, for invoke --assessment",
      line: "mediate --action deploy --arg resource=staging/web --token coder.token --key mediator --findings findings.json -o assessment.json",
    },
  ],
  exits: { 0: "assessed at level 0, 1 or 2", 1: "declined, at level 3; the assessment is still written and recorded" },
  async run(flags, [claim], out) {
    excludes(flags, "showPrompt", "modelCommand", "findings", "output");
    if (!flags.showPrompt) checkSource(flags);
    const ttl = checkLifetime(flags.ttl);
    const { material, chain } = await readMaterial(flags, claim);
    if (flags.showPrompt) {
      const prompt = promptFor(material);
      out.result({ prompt, material: material.hash }, () => prompt.trimEnd().split("\n"));
      return 0;
    }
    const mediator = await signerOf(flags);
    if (chain?.links.some(({ delegate }) => delegate === mediator.did)) {
      out.warn(`a gate will refuse this assessment: ${out.who.short(mediator.did)} is a holder in the token's chain`);
    }
    const findings = await findingsFor(material, flags);
    const { assessment, level, reasons, output } = assess(mediator, material, findings, { now: Date.now(), ttl });
    const line = flags.output === undefined ? "" : jsonLine(assessment.wire);
    const record = await deliver(flags.output, out, line, () =>
      recordMinted(flags, (transaction) => addStatement(transaction, "assessment", assessment)),
    );
    if (flags.output === "-") out.note(...output.split("\n"));
    else if (!out.json) out.write(printable(output));
    const result = {
      level,
      reasons,
      output,
      findings,
      assessment_id: assessment.id,
      assessment: assessment.wire,
      record,
    };
    const summary = `${out.who.short(mediator.did)} assessed it at level ${level}: ${reasons.join("; ")}`;
    if (level === 3) return out.fail(new Refusal("assessment_declined", summary), result);
    out.result(result);
    out.note(summary, ...(level === 0 ? ["That does not make it true or safe."] : []));
    if (flags.action && !flags.output) out.note("To keep the assessment for invoke --assessment, add -o FILE.");
    return 0;
  },
});
