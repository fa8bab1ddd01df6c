/** This folder has the `belief` commands, which sign a claim and check where it came from. */

import { openBelief, passBelief, signBelief, usage } from "../../../core/index.js";
import { hashOfInput, readText } from "../../../system/index.js";
import { OUTPUT_FLAG, SIGNER_FLAGS, signerOf } from "../../flags/signer.js";
import { CONFIDENCE, DURATION, FILE, TIME, text } from "../../flags/values.js";
import { defineCommand, excludes, required } from "../../framework/command.js";
import { many, one } from "../../framework/flag.js";
import { readDocumentWith } from "../../io/documents.js";
import { jsonLine } from "../../io/output.js";
import { deliver } from "../../io/save.js";
import { beliefJson, beliefLines } from "../../views/belief.js";

/** A file's line endings, and the one that an editor adds at its end, are no part of the claim. */
async function claimIn(given: string): Promise<string> {
  return given.startsWith("@") ? (await readText(given.slice(1))).replace(/\r\n?/g, "\n").replace(/\n+$/, "") : given;
}

export const beliefSign = defineCommand({
  name: "belief sign",
  summary: "Sign a claim as its source, or pass one on",
  details:
    "With --from, the claim stays the same and the confidence cannot rise. A reworded claim is a new claim, whose source is whoever reworded it.",
  operands: [{ syntax: "[claim]", help: "the claim: text, or @FILE" }],
  flags: {
    ...SIGNER_FLAGS,
    from: one(FILE, "pass this belief on, in place of a claim"),
    confidence: one(CONFIDENCE, "how sure you are, from 0 to 1 (required)"),
    note: one(text("text"), "what is uncertain"),
    input: many(FILE, "sign that the claim rests on this file, or on whatever has this SHA-256"),
    ttl: one(DURATION, "how long it lasts (default: 1h, or until the belief in --from expires)"),
    expires: one(TIME, "when it ends, in place of --ttl"),
    ...OUTPUT_FLAG,
  },
  examples: [
    { does: "as the source", line: "belief sign GB29NWBK60161331926819 --key bank --confidence 0.9 -o 1.json" },
    {
      does: "pass it on",
      line: "belief sign --from 1.json --key reader --confidence 0.6 --note 'read from a scan' -o 2.json",
    },
  ],
  exits: {
    0: "the belief was written",
    1: "it asks for more than the belief in --from has, or that one is expired or altered",
  },
  async run(flags, [claim], out) {
    excludes(flags, "ttl", "expires");
    if ((claim === undefined) === (flags.from === undefined))
      throw usage(
        "give a claim, or --from FILE",
        "a reworded claim is a new claim: sign it with no --from, and name the old one with --input",
      );
    const confidence = required(flags, "confidence");
    const about =
      flags.from === undefined ? await claimIn(claim as string) : await readDocumentWith(flags.from, openBelief);
    const inputs = await Promise.all((flags.input ?? []).map(hashOfInput));
    const signer = await signerOf(flags);
    const now = Date.now();
    const options = {
      confidence,
      inputs,
      note: flags.note,
      now,
      expiresAt: flags.ttl === undefined ? flags.expires : now + flags.ttl,
    };
    const wire = await (typeof about === "string"
      ? signBelief(signer, about, options)
      : passBelief(signer, about.wire, options));
    await deliver(flags.output, out, jsonLine(wire));
    const belief = openBelief(wire);
    out.result({ ...beliefJson(belief), belief: wire });
    out.note(...beliefLines(belief, out.who));
    return 0;
  },
});
