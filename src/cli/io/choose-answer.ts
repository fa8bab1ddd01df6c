/** Showing a call to the person who must answer it in `approve`, and getting the answer. */

import { Refusal, usage } from "../../core/index.js";
import { type Always, projectHeldBy } from "../../setup/index.js";
import { parsed } from "../flags/values.js";
import { alwaysLines, type Question, questionLines, wholeQuestion } from "../views/question.js";
import { requestLines } from "../views/request.js";
import type { Output } from "./output.js";
import { askFor, confirm } from "./prompts.js";
import { page, screenNow } from "./screen.js";
import { isInteractive } from "./terminal.js";

export type Choice = "approve" | "deny" | "skip";

const WORDS = {
  approve: ["o", "once", "y", "yes"],
  always: ["a", "always"],
  deny: ["n", "no"],
  skip: ["s", "skip"],
  view: ["v", "view"],
};

const CHOICE = parsed("answer", "o, a, n, v or s", (word) =>
  (Object.keys(WORDS) as (keyof typeof WORDS)[]).find((choice) => WORDS[choice].includes(word.toLowerCase())),
);

/** Gives the plan if the person accepts it. */
async function offerAlways(plan: Always | Refusal, out: Output): Promise<Always | undefined> {
  if (plan instanceof Refusal) return void out.explain(plan, '"always" is not on offer');
  out.say(...alwaysLines(plan));
  return (await confirm("Add it, and sign the grant?")) ? plan : undefined;
}

/** Without `always`, that answer is not on offer. */
export async function chooseAnswer(
  calls: Question,
  { yes, deny }: { yes?: boolean; deny?: boolean },
  out: Output,
  always?: () => Promise<Always | Refusal>,
): Promise<Choice | Always> {
  if (yes || deny || !isInteractive()) {
    if (!out.json || isInteractive()) out.say(...calls.flatMap((call) => requestLines(call, out.who)));
    if (yes || deny) return deny ? "deny" : "approve";
    throw usage("there is no terminal to ask on", "give --yes to approve, or --deny");
  }
  const { root, links } = calls[0].proof.chain;
  const project = projectHeldBy(links[0]?.delegate ?? root)?.folder;
  const prompt = `Allow it? (o once, ${always ? "a always, " : ""}n no, v shows all, empty skips)`;
  for (;;) {
    // The prompt always comes straight after the fitted call, even when the whole of it has just been shown.
    out.say(...questionLines(calls, project, out.who, screenNow()));
    const choice = (await askFor(prompt, CHOICE)) ?? "skip";
    if (choice === "view") await page(wholeQuestion(calls, out.who), out);
    else if (choice !== "always") return choice;
    else {
      const plan = await offerAlways(
        (await always?.()) ?? usage("it needs the root's key, and --pending or --watch"),
        out,
      );
      if (plan) return plan;
    }
  }
}
