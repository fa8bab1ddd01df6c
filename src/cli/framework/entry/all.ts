/** The command line with every command. */
import { SECTIONS } from "../../commands/index.js";
import { main } from "../main.js";

void main(process.argv.slice(2), SECTIONS);
