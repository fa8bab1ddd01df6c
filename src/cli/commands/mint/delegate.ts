import { MINT_FLAGS } from "../../flags/mint.js";
import { defineCommand } from "../../framework/command.js";
import { mint } from "./shared.js";

export const delegate = defineCommand({
  name: "delegate",
  summary: "Give an agent a token, as the root of a chain",
  details:
    "A token states its actions, its resource bounds, how far it may be passed on and when it ends. On a terminal, what the flags leave out is asked for, and the result is shown before it is signed.",
  flags: MINT_FLAGS,
  examples: [
    { does: "the rights in a grant file", line: "delegate --key root --to coder --grant coder.yaml -o coder.token" },
    {
      does: "deploy to staging for four hours, with one more hop allowed",
      line: "delegate --key root --to coder --action deploy --read status,logs --resource 'staging/*' --ttl 4h --depth 1 -o coder.token",
    },
    {
      does: "refunds of up to 100, ten in all, at one gate",
      line: "delegate --key root --to support --action refund --where 'amount<=100' --max-uses 10 --audience billing -o support.token",
    },
  ],
  exits: { 0: "the token was written" },
  run: (flags, _operands, out) => mint(flags, undefined, out),
});
