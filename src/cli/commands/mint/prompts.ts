/** Asks for what the flags of `delegate` or `attenuate` left out. */

import type { Chain } from "../../../core/index.js";
import { type KeyReference, listKeys, RECORDER, readKeyText, signingKeyOf } from "../../../keys/index.js";
import { NAMES, WHERE } from "../../flags/grant.js";
import { findIdentity } from "../../flags/keys.js";
import type { MintFlags } from "../../flags/mint.js";
import { COUNT, DURATION, FILE, KEY, text } from "../../flags/values.js";
import { askFor, confirm } from "../../io/prompts.js";

type Answers = { -readonly [K in keyof MintFlags]: MintFlags[K] };

const hasActions = (flags: MintFlags): boolean => Boolean(flags.action ?? flags.read ?? flags.reversible);

function hasBounds({ resource, where, onlyArgs, anyResource, context, custom }: MintFlags): boolean {
  return Boolean(resource ?? where ?? onlyArgs ?? anyResource ?? context ?? custom);
}

/** Under a parent, whatever is not stated is inherited. */
export function isComplete(flags: MintFlags, parent: Chain | undefined): boolean {
  return Boolean(flags.to && (parent || (flags.key && (flags.grant || (hasActions(flags) && hasBounds(flags))))));
}

function askKey(message: string, secret: boolean): Promise<KeyReference | undefined> {
  const names = listKeys()
    .filter((key) => key.name !== RECORDER && (key.secret || !secret))
    .map(({ name }) => name);
  const parse = async (given: string): Promise<KeyReference> => {
    const key = KEY.parse(given);
    await (secret ? readKeyText(key, "secret") : findIdentity(key));
    return key;
  };
  return askFor(`${message} (${[...names.slice(0, 8), "or a key file"].join(", ")})`, { parse }, true);
}

async function askActions(answers: Answers, parent: Chain | undefined): Promise<void> {
  if (parent) answers.action = await askFor("Which actions? (commas between; empty keeps the parent's)", NAMES);
  while (!parent && !hasActions(answers)) {
    answers.read = await askFor("Which actions that only read? (commas between; empty for none)", NAMES);
    answers.reversible = await askFor("Which actions that can be undone?", NAMES);
    answers.action = await askFor("Which other actions, such as writes?", NAMES);
  }
}

async function askBounds(answers: Answers, parent: Chain | undefined): Promise<void> {
  do {
    const pattern = await askFor(
      `Which resource? (such as staging/*; empty ${parent ? "keeps the parent's" : "to skip"})`,
      text(""),
    );
    answers.resource = pattern === undefined ? undefined : [pattern.trim()];
    for (;;) {
      const rule = await askFor(
        `${answers.where ? "Another rule?" : "A rule on an argument?"} (such as amount<=100; empty when done)`,
        WHERE,
      );
      if (!rule) break;
      answers.where = [...(answers.where ?? []), rule];
    }
    if (!parent && !hasBounds(answers))
      answers.anyResource = (await confirm("Allow any resource at all?")) || undefined;
  } while (!parent && !hasBounds(answers));
}

export async function interview(flags: MintFlags, parent: Chain | undefined): Promise<MintFlags> {
  const answers: Answers = { ...flags };
  if (!parent || !signingKeyOf(parent.leaf.delegate)) {
    answers.key ??= await askKey("Which key signs?", true);
  }
  answers.to ??= await askKey("Who is it for?", false);
  if (answers.grant) return answers;
  if (!hasActions(answers)) await askActions(answers, parent);
  if (!hasBounds(answers)) await askBounds(answers, parent);
  if (answers.expires === undefined)
    answers.ttl ??= await askFor("For how long? (such as 30m or 2d; empty for up to 1h)", DURATION);
  if (!answers.portable) answers.depth ??= await askFor("How many times may it be passed on? (empty for none)", COUNT);
  if (process.stdout.isTTY) answers.output ??= await askFor("Save it to which file? (empty prints it)", FILE);
  return answers;
}
