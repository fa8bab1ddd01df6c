import { mkdirSync } from "node:fs";
import { dirname } from "node:path";
import { STARTER_YAML } from "../../../oversight/kernel-file.js";
import { parseSettingsText } from "../../../system/files.js";
import { homeKernel } from "../../../system/home.js";
import { shellWord } from "../../../system/shell-word.js";
import { KERNEL_FLAG } from "../../flags/kernel.js";
import { defineCommand, usage } from "../../framework/command.js";
import { createFile } from "../../io/save.js";

export const kernelInit = defineCommand({
  name: "kernel init",
  summary: "Write a kernel to start from",
  details: "Once the home has a kernel, its gates do not act until a root has frozen it.",
  operands: [
    { syntax: "[file]", help: "where, as YAML or, if it ends in .json, JSON (default: the home's)", completes: "file" },
  ],
  flags: KERNEL_FLAG,
  examples: [{ does: "the home's kernel.yaml", line: "kernel init" }],
  exits: { 0: "it was written" },
  async run(flags, [given], out) {
    const file = given ?? flags.kernel ?? homeKernel();
    const asJson = async (): Promise<string> =>
      `${JSON.stringify(await parseSettingsText("", STARTER_YAML), null, 2)}\n`;
    if (file === homeKernel()) mkdirSync(dirname(file), { recursive: true, mode: 0o700 });
    if (!createFile(file, file.toLowerCase().endsWith(".json") ? await asJson() : STARTER_YAML, 0o644)) {
      throw usage(`${file} already exists, and is not overwritten`);
    }
    out.result({ file }, () => [file]);
    out.note(`edit it, then run: trustchain kernel freeze ${given ? `${shellWord(given)} ` : ""}--key ROOT`);
    return 0;
  },
});
