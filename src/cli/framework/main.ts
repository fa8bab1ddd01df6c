import { toRefusal } from "../../core/index.js";
import { exitStatusOf, Output } from "../io/output.js";
import { parseCommandLine, type Request, readFlags, type Section } from "./program.js";

declare const TRUSTCHAIN_VERSION: string;

export async function main(argv: string[], sections: readonly Section[]): Promise<void> {
  const own = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  let out = new Output(own.includes("--json"));
  const request: Request = { texts: new Map() };
  try {
    parseCommandLine(argv, sections, TRUSTCHAIN_VERSION, request);
    const { command, operands, texts, answer } = request;
    if (answer) out.write(answer);
    if (answer) process.exitCode = 0;
    if (!command?.run || !operands) return;
    if (command.endsAtOperand) out = new Output(texts.has("json"));
    const given = new Map([...(command.savedFlags?.(texts, operands) ?? []), ...texts]);
    process.exitCode = await command.run(await readFlags(command, given), operands, out);
  } catch (error) {
    const refusal = toRefusal(error);
    process.exitCode = request.command?.failsWith ?? exitStatusOf(refusal);
    out.fail(refusal);
    // Some agents block a tool only if their hook says why on stderr.
    if (out.json && own.includes("hook")) out.explain(refusal);
  }
}
