import { existsSync } from "node:fs";
import { type Chain, quote, Refusal, usage, within } from "../../core/index.js";
import {
  ANSWER_BYTES,
  assess,
  challengeAll,
  checkLifetime,
  compareFindings,
  type Findings,
  MATERIAL_BYTES,
  type Material,
  materialOf,
  promptFor,
  readFindings,
} from "../../mediation/index.js";
import {
  childEnvironment,
  decode,
  ENDING_SIGNALS,
  nameOf,
  parseSettingsText,
  readInput,
  readText,
} from "../../system/index.js";
import { ARGUMENT_FLAGS, readArguments } from "../flags/call.js";
import { GATE_FLAGS } from "../flags/gate.js";
import { RECORD_FLAGS, recordMinted } from "../flags/ledger.js";
import { SIGNER_FLAGS, signerOf } from "../flags/signer.js";
import { DURATION, FILE, text } from "../flags/values.js";
import { defineCommand, excludes, required } from "../framework/command.js";
import { type Given, many, one, toggle } from "../framework/flag.js";
import { readToken } from "../io/documents.js";
import { recognise } from "../io/file-kind.js";
import { jsonLine } from "../io/output.js";
import { deliver } from "../io/save.js";
import { escapeControls } from "../io/terminal.js";
import { comparisonLines } from "../views/comparison.js";
import { receiptLines } from "../views/recorded.js";

const MATERIAL_FLAGS = {
  action: one(text("name"), "assess a call of this action, in place of a claim"),
  ...ARGUMENT_FLAGS,
  token: one(
    FILE,
    "the token that the call is made under; its intents are shown, and the assessment holds for it only",
  ),
  context: many(text("text"), "what led to it: text, @FILE, or - for stdin"),
  intent: one(text("text"), "what was asked for: text, @FILE, or - for stdin"),
};

const FINDINGS_FLAGS = {
  modelCommand: many(text("command"), "a shell command that reads the prompt on stdin and answers on stdout"),
  timeout: one(DURATION, "how long each model may take (default: 2m)"),
  findings: one(FILE, "take the findings from this JSON or YAML file, and run no model"),
};

/** Text as it was typed, or a file's, which is the same whatever its line endings. */
async function readWords(given: string, what: string): Promise<string> {
  const path = given.startsWith("@") ? given.slice(1) : given === "-" ? given : undefined;
  if (path === undefined && /[./]/.test(given) && existsSync(given)) {
    throw usage(`${what} is the name of a file, ${quote(given)}`, "to read the file, put @ before its name");
  }
  const words = path === undefined ? given : await readProse(path);
  if (words.trim() === "") throw usage(`${what} is empty`);
  return words;
}

async function readProse(path: string): Promise<string> {
  const bytes = await readInput(path, MATERIAL_BYTES);
  const held = recognise(bytes);
  if (held) throw usage(`${nameOf(path)} holds ${held}, and will not be shown to a model`);
  const prose = within(nameOf(path), () => decode(bytes, MATERIAL_BYTES), "unreadable");
  return prose.replace(/\r\n?/g, "\n").trimEnd();
}

async function readMaterial(
  flags: Given<typeof MATERIAL_FLAGS>,
  claim: string | undefined,
): Promise<{ material: Material; chain?: Chain }> {
  const isCall = [flags.action, flags.args, flags.arg, flags.token].some((flag) => flag !== undefined);
  if (isCall === (claim !== undefined)) throw usage("give either a claim, or a call with --action");
  const context: string[] = [];
  for (const given of flags.context ?? []) context.push(await readWords(given, "--context"));
  const about = { context, intent: flags.intent && (await readWords(flags.intent, "--intent")) };
  if (claim !== undefined) return { material: materialOf({ claim: await readWords(claim, "the claim"), ...about }) };
  const call = { action: required(flags, "action"), args: await readArguments(flags) };
  const chain = flags.token === undefined ? undefined : await readToken(flags.token);
  return { material: materialOf({ ...call, token: chain?.leaf.token, ...about }), chain };
}

function checkSource(flags: Given<typeof FINDINGS_FLAGS>): void {
  excludes(flags, "findings", "modelCommand", "timeout");
  if (!flags.findings && !flags.modelCommand) throw usage("--model-command or --findings is required");
}

async function findingsFor(material: Material, flags: Given<typeof FINDINGS_FLAGS>): Promise<Findings[]> {
  if (flags.findings !== undefined) {
    const value = await parseSettingsText(flags.findings, await readText(flags.findings, ANSWER_BYTES));
    return [within(nameOf(flags.findings), () => readFindings(value), "usage")];
  }
  // Each model is in a group of its own, which a signal from the terminal does not reach.
  const ending = new AbortController();
  const end = (): void => ending.abort();
  for (const name of ENDING_SIGNALS) process.on(name, end);
  try {
    const shared = { env: childEnvironment(), timeout: flags.timeout, signal: ending.signal };
    const models = required(flags, "modelCommand").map((command) => ({ command, ...shared }));
    return await challengeAll(material, models);
  } finally {
    for (const name of ENDING_SIGNALS) process.off(name, end);
  }
}

/** Prose keeps its lines and tabs, and no other control character. */
const printable = (prose: string): string => `${prose.replace(/[^\n\t]+/g, escapeControls)}\n`;

export const mediate = defineCommand({
  name: "mediate",
  summary: "Challenge a claim or a proposed call, and sign the level of doubt",
  details:
    "A model of your choice, or a person, makes the findings, and a fixed table sets the level, from 0 to 3. Stdout holds the claim or call, shaped by that level. Several models are asked at the same time: the worst level stands, and if any fails there is no assessment. An assessment is an opinion: it can take privilege away, and never adds any.",
  operands: [{ syntax: "[claim]", help: "the claim: text, @FILE, or - for stdin" }],
  flags: {
    ...SIGNER_FLAGS,
    ...MATERIAL_FLAGS,
    ...FINDINGS_FLAGS,
    showPrompt: toggle("print the prompt, and run and sign nothing"),
    ttl: one(DURATION, "how long the assessment holds (default: 15m; 1d at most)"),
    output: one(FILE, "write the signed assessment to this file; with -, to stdout, and the rest to stderr", "o"),
    ...RECORD_FLAGS,
    ...GATE_FLAGS,
  },
  examples: [
    {
      does: "challenge an answer before passing it on",
      line: "mediate @answer.txt --context @chat.txt --key mediator --model-command ./ask-model",
    },
    {
      does: "ask two models, and see where they disagree",
      line: "mediate @answer.txt --key mediator --model-command ./ask-model --model-command ./ask-other-model",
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
    const commands = flags.modelCommand ?? [];
    if (new Set(commands.map((command) => command.trim())).size < commands.length) {
      out.warn("the same --model-command is given more than once, so its answers are not independent");
    }
    const comparison = compareFindings(await findingsFor(material, flags));
    const { worst: findings, models, disagreements } = comparison;
    const { assessment, level, reasons, output } = await assess(mediator, material, findings, { now: Date.now(), ttl });
    const line = flags.output === undefined ? "" : jsonLine(assessment.wire);
    const receipt = await deliver(flags.output, out, line, () => recordMinted(flags, (gate) => gate.store(assessment)));
    if (flags.output === "-") out.note(...output.split("\n"));
    else if (!out.json) out.write(printable(output));
    const result = {
      level,
      reasons,
      output,
      findings,
      ...(models.length > 1 && { models, disagreements }),
      assessment_id: assessment.id,
      assessment: assessment.wire,
      ...receipt,
    };
    const summary = `${out.who.short(mediator.did)} assessed it at level ${level}: ${reasons.join("; ")}`;
    const closing = [...comparisonLines(comparison), ...receiptLines(receipt)];
    if (level === 3) {
      const status = out.fail(new Refusal("assessment_declined", summary), result);
      out.note(...closing);
      return status;
    }
    out.result(result);
    out.note(summary, ...(level === 0 ? ["That does not make it true or safe."] : []), ...closing);
    if (flags.action && !flags.output) out.note("To keep the assessment for invoke --assessment, add -o FILE.");
    return 0;
  },
});
