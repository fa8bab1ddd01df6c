/** The command line with `hook` alone. It runs before and after each use of a tool, so it loads nothing else. */
import { HOOK_COMMANDS } from "../../commands/hook.js";
import { main } from "../main.js";

/** Tests that run the command line in their own process wait for this. */
export const finished: Promise<void> = main(process.argv.slice(2), [
  { title: "Coding agents", commands: HOOK_COMMANDS },
]);
