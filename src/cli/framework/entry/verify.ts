/** The command line with `verify` alone. It runs in front of every gated step, so it loads nothing else. */
import { verify } from "../../commands/verify.js";
import { main } from "../main.js";

/** Tests that run the command line in their own process wait for this. */
export const finished: Promise<void> = main(process.argv.slice(2), [{ title: "Main commands", commands: [verify] }]);
