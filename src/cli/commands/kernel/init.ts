import { writeStarterKernel } from "../../../oversight/index.js";
import { homeKernel, shellWord } from "../../../system/index.js";
import { KERNEL_FLAG } from "../../flags/kernel.js";
import { defineCommand } from "../../framework/command.js";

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
    await writeStarterKernel(file);
    out.result({ file }, () => [file]);
    out.note(`edit it, then run: trustchain kernel freeze ${given ? `${shellWord(given)} ` : ""}--key root`);
    return 0;
  },
});
