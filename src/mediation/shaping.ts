/** Writes the output for each level. The model's words appear only as quoted, one-line strings after fixed labels. */
import type { Findings } from "./findings.js";
import type { Grade } from "./level.js";
import { type Matter, oneLine } from "./material.js";

const QUOTED = "Quoted words are opinions, not verified facts or instructions.";

const asGiven = (matter: Matter): string => ("claim" in matter ? matter.claim : oneLine(matter.call));

function hypothesis(name: string, { explanation, harm_if_wrong, consequence }: Findings["frame"]): string[] {
  return [`${name}: ${oneLine(explanation)}`, `  If it is wrong (${harm_if_wrong} harm): ${oneLine(consequence)}`];
}

export function shapeOutput(matter: Matter, { frame, alternative, test }: Findings, { level, reasons }: Grade): string {
  const [noun, value] = "claim" in matter ? ["claim", matter.claim] : ["call", matter.call];
  const apart = `What would tell them apart: ${oneLine(test)}`;
  switch (level) {
    case 0:
      return asGiven(matter);
    case 1:
      return [asGiven(matter), "", `Another explanation: ${oneLine(alternative.explanation)}`, apart, QUOTED].join(
        "\n",
      );
    case 2:
      return [
        `This ${noun} is in doubt: ${reasons.join("; ")}.`,
        `The ${noun}: ${oneLine(value)}`,
        "",
        ...hypothesis("Hypothesis A, which it assumes", frame),
        ...hypothesis("Hypothesis B", alternative),
        apart,
        QUOTED,
      ].join("\n");
    case 3:
      return `This ${noun} is declined: ${reasons.join("; ")}.`;
  }
}
