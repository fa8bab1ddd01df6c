/** Reading what `mediate` is asked about, and getting its findings from a model or a file. */
import { existsSync } from "node:fs";
import { quote, within } from "../core/base/refusal.js";
import type { Chain } from "../core/token/chain.js";
import { type Findings, readFindings } from "../mediation/findings.js";
import { MATERIAL_BYTES, type Material, materialOf } from "../mediation/material.js";
import { ANSWER_BYTES, challenge } from "../mediation/model.js";
import { childEnvironment } from "../system/child-env.js";
import { decode, nameOf, parseSettingsText, readInput, readText } from "../system/files.js";
import { ARGUMENT_FLAGS, readArguments } from "./flags/call.js";
import { DURATION, FILE, text } from "./flags/values.js";
import { excludes, required, usage } from "./framework/command.js";
import { type Given, many, one } from "./framework/flag.js";
import { readToken } from "./io/documents.js";
import { recognise } from "./io/file-kind.js";

export const MATERIAL_FLAGS = {
  action: one(text("name"), "assess a call of this action, in place of a claim"),
  ...ARGUMENT_FLAGS,
  token: one(
    FILE,
    "the token that the call is made under; its intents are shown, and the assessment holds for it only",
  ),
  context: many(text("text"), "what led to it: text, @FILE, or - for stdin"),
  intent: one(text("text"), "what was asked for: text, @FILE, or - for stdin"),
};

export const FINDINGS_FLAGS = {
  modelCommand: one(text("command"), "a shell command that reads the prompt on stdin and answers on stdout"),
  timeout: one(DURATION, "how long the model may take (default: 2m)"),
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

export async function readMaterial(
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

export function checkSource(flags: Given<typeof FINDINGS_FLAGS>): void {
  excludes(flags, "findings", "modelCommand", "timeout");
  if (!flags.findings && !flags.modelCommand) throw usage("--model-command or --findings is required");
}

const ENDINGS = ["SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT"] as const;

export async function findingsFor(material: Material, flags: Given<typeof FINDINGS_FLAGS>): Promise<Findings> {
  if (flags.findings !== undefined) {
    const value = await parseSettingsText(flags.findings, await readText(flags.findings, ANSWER_BYTES));
    return within(nameOf(flags.findings), () => readFindings(value), "usage");
  }
  // The model is in a group of its own, which a signal from the terminal does not reach.
  const ending = new AbortController();
  const end = (): void => ending.abort();
  for (const name of ENDINGS) process.on(name, end);
  try {
    const model = { command: required(flags, "modelCommand"), env: childEnvironment(), timeout: flags.timeout };
    return await challenge(material, { ...model, signal: ending.signal });
  } finally {
    for (const name of ENDINGS) process.off(name, end);
  }
}
