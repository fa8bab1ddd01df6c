/** This folder has the part of `approve` that answers requests for tokens. */

import { type AnySigner, type Did, usage } from "../../../core/index.js";
import { denyRequest, grantRequest } from "../../../gate/remote/index.js";
import type { WaitingRequest } from "../../../oversight/index.js";
import { connectionOf, type GateFlags } from "../../flags/gate.js";
import { parsed } from "../../flags/values.js";
import type { Output } from "../../io/output.js";
import { askFor } from "../../io/prompts.js";
import { page } from "../../io/screen.js";
import { isInteractive } from "../../io/terminal.js";
import { tokenRequestLines, underRoots, wantedLines } from "../../views/token-request.js";

interface Flags extends GateFlags {
  readonly yes?: boolean;
  readonly deny?: boolean;
  readonly acceptGrant?: boolean;
  readonly reason?: string;
  readonly ttl?: number;
}

type Choice = "sign" | "deny" | "skip";

/** Signing takes a whole word, since the question before may have been about one call, which one letter allows. */
const WORDS: Readonly<Record<string, Choice | "view">> = { sign: "sign", n: "deny", no: "deny", s: "skip", v: "view" };

const CHOICE = parsed("answer", "sign, n, v or s", (word) =>
  Object.hasOwn(WORDS, word.toLowerCase()) ? WORDS[word.toLowerCase()] : undefined,
);

async function choose(waiting: WaitingRequest, flags: Flags, out: Output): Promise<Choice> {
  const lines = tokenRequestLines(waiting, out.who);
  if (flags.acceptGrant || flags.deny || flags.yes || !isInteractive()) {
    if (!out.json) out.print(...lines, "");
    if (flags.acceptGrant || flags.deny) return flags.deny ? "deny" : "sign";
    out.note(
      `${flags.yes ? "--yes signs no token. " : ""}To sign it, run this on a terminal, or with: --request ${waiting.record} --accept-grant`,
    );
    return "skip";
  }
  for (;;) {
    out.say(...lines);
    const choice = (await askFor("Sign it? (type sign, n no, v shows all, empty skips)", CHOICE)) ?? "skip";
    if (choice !== "view") return choice;
    await page(wantedLines(waiting, out.who), out);
  }
}

/** Shows each request, and asks where it can. Gives the answers for `--json`. */
export async function answerRequests(
  requests: readonly WaitingRequest[],
  { signer, roots }: { readonly signer: AnySigner; readonly roots: readonly Did[] },
  flags: Flags,
  out: Output,
): Promise<object[]> {
  const answers: object[] = [];
  for (const given of requests.toReversed()) {
    const waiting = underRoots(given, [signer.did, ...roots]);
    const choice = await choose(waiting, flags, out);
    if (choice === "skip") continue;
    const [connection, request] = [await connectionOf(flags), waiting.record];
    if (choice === "deny") {
      answers.push({ request, decision: "deny", record: await denyRequest(connection, signer, waiting, flags.reason) });
      out.note(`denied the request in record ${request}`);
      continue;
    }
    if (flags.ttl !== undefined)
      throw usage(
        "--ttl is how long an approval stands, and would not shorten this token",
        "deny it, and have the key ask for less",
      );
    const { token, record } = await grantRequest(connection, signer, waiting);
    answers.push({ request, decision: "approve", record, token_id: token.leaf.id });
    out.note(`signed token ${token.leaf.id.slice(0, 12)}, which ${out.who.short(token.leaf.delegate)} can now collect`);
  }
  return answers;
}
