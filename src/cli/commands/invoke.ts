import { caveatsOf, checkOwnProof, isPortable, underOwnRoot, usage } from "../../core/index.js";
import { nameOf } from "../../system/index.js";
import { ARGUMENT_FLAGS, readArguments } from "../flags/call.js";
import { ENCLOSURE_FLAGS, signCall } from "../flags/enclosures.js";
import { heldToken, wasHandedToken } from "../flags/held-token.js";
import { refuseInRun } from "../flags/in-run.js";
import { renewalHint, warnNearEnd } from "../flags/renewal.js";
import { OUTPUT_FLAG, SIGNER_FLAGS } from "../flags/signer.js";
import { text } from "../flags/values.js";
import { defineCommand, excludes, required } from "../framework/command.js";
import { one, setting, toggle } from "../framework/flag.js";
import { COMPACT_FLAG, written } from "../io/documents.js";
import { deliver } from "../io/save.js";

export const invoke = defineCommand({
  name: "invoke",
  summary: "Sign one call under a token, making a proof",
  details:
    "The proof is checked first, under the token's own root. Revocation, replay, uses and budgets are left to the verifier.",
  operands: [
    {
      syntax: "[token]",
      help: "the token: a file, its compact form, or - for stdin (default: the one that spawn handed down)",
      completes: "file",
    },
  ],
  flags: {
    ...SIGNER_FLAGS,
    action: one(text("name"), "the action to take"),
    ...ARGUMENT_FLAGS,
    audience: setting(one(text("name"), "the verifier that it is for (default: the token's, if it names just one)")),
    ...ENCLOSURE_FLAGS,
    force: toggle("write the proof even if its token does not allow the call"),
    portable: toggle("refuse to make a proof that the specification's other implementations would not accept"),
    ...COMPACT_FLAG,
    ...OUTPUT_FLAG,
  },
  examples: [
    {
      does: "ask for one service's status",
      line: "invoke sub.token --key sub --action status --arg resource=staging/web -o proof.json",
    },
    {
      does: "take the arguments from a file",
      line: "invoke coder.token --action deploy --args @args.json -o proof.json",
    },
  ],
  exits: {
    0: "the proof was written",
    1: "the token does not allow the call; nothing was written",
    3: "the call needs a human; the proof was written, and is the request to approve",
  },
  async run(flags, [named], out) {
    if (named === undefined && !wasHandedToken()) throw usage("give a token", "see trustchain invoke --help");
    excludes(flags, "portable", "audience", "approval", "assessment", "belief", "input");
    if (flags.portable) refuseInRun("--portable", "leave it out: a proof from a run names that run among its inputs");
    const action = required(flags, "action");
    const { path, chain, key } = await heldToken(named, flags.key);
    warnNearEnd(chain, renewalHint({}, chain));
    const args = await readArguments(flags);
    const ours = flags.portable && caveatsOf(chain.links).find((caveat) => !isPortable(caveat));
    if (ours) throw usage(`the token is not portable: it has a ${ours.type} caveat`, "mint it with --portable");
    const proof = await signCall(chain, { action, args }, { ...flags, key });
    const authenticated = underOwnRoot(proof);
    const refusal = checkOwnProof(authenticated, Date.now());
    if (refusal && refusal.kind !== "NeedsHuman" && !flags.force) return out.fail(refusal, {}, nameOf(path));
    const { line, compact } = written(proof, flags);
    await deliver(flags.output, out, line);
    const result = { invocation_id: authenticated.invocation.id, proof, compact };
    if (refusal?.kind === "NeedsHuman") return out.fail(refusal, result);
    if (refusal) out.warn(`a verifier will refuse this proof: ${refusal.message}`);
    out.result(result);
    return 0;
  },
});
