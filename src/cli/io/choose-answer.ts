/** Showing a call to the person who must answer it, and getting the answer. */

import { usage } from "../../core/index.js";
import type { Reviewable } from "../../oversight/index.js";
import { parsed } from "../flags/values.js";
import { callScreen, wholeCall } from "../views/call-screen.js";
import { backgroundLines, requestLines } from "../views/request.js";
import type { Output } from "./output.js";
import { askFor } from "./prompts.js";
import { page, screenNow } from "./screen.js";
import { isInteractive } from "./terminal.js";

type Choice = "approve" | "deny" | "skip";

const CHOICES = new Map<string, Choice | "view">([
  ["y", "approve"],
  ["yes", "approve"],
  ["n", "deny"],
  ["no", "deny"],
  ["s", "skip"],
  ["skip", "skip"],
  ["v", "view"],
  ["view", "view"],
]);

const CHOICE = parsed("answer", "y, n, v or s", (word) => CHOICES.get(word.toLowerCase()));

export async function chooseAnswer(
  call: Reviewable,
  { yes, deny }: { yes?: boolean; deny?: boolean },
  out: Output,
): Promise<Choice> {
  if (yes || deny || !isInteractive()) {
    if (!out.json || isInteractive()) out.say(...requestLines(call, out.who));
    if (yes || deny) return deny ? "deny" : "approve";
    throw usage("there is no terminal to ask on", "give --yes to approve, or --deny");
  }
  out.say(...backgroundLines(call, out.who));
  for (;;) {
    // The question always comes straight after the fitted call, even when the whole of it has just been shown.
    out.say(...callScreen(call, out.who, screenNow()));
    const choice = await askFor("Approve this one call? (y approves, n denies, v shows all, empty skips)", CHOICE);
    if (choice !== "view") return choice ?? "skip";
    await page(wholeCall(call, out.who), out);
  }
}
