/**
 * This folder has the entry of each bundle.
 *
 * The command line with every command.
 */
import { SECTIONS } from "../../commands/index.js";
import { main } from "../main.js";

/** Tests that run the command line in their own process wait for this. */
export const finished: Promise<void> = main(process.argv.slice(2), SECTIONS);
