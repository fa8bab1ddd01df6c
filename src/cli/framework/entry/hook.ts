/** The command line with `hook` alone. It runs before and after each use of a tool, so it loads nothing else. */
import { relayToRun } from "../../commands/hook/relay.js";
import { HOOK_COMMANDS } from "../../commands/hook.js";
import { main } from "../main.js";

const argv = process.argv.slice(2);

/** Tests that run the command line in their own process wait for this. */
export const finished: Promise<void> =
  relayToRun(argv) ?? main(argv, [{ title: "Coding agents", commands: HOOK_COMMANDS }]);
