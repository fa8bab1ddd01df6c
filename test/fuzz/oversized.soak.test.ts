import { test } from "vitest";
import { LIMITS } from "../../src/core/base/limits.js";
import { deskWithChain, expectFailure } from "../cli/story.js";
import { OVERSIZED } from "./oversized.js";

const env = { NODE_OPTIONS: "--max-old-space-size=512" };

test.for(OVERSIZED)("%s is refused within a 512 MB heap", async ([, make, cause]) => {
  const desk = deskWithChain();
  desk.write("big", make());
  for (const words of ["verify big --root root", "inspect big"])
    expectFailure(await desk.run(words, { env }), 1, cause);
});

test("a revocation list of too many lines cannot be used", async () => {
  const desk = deskWithChain();
  desk.write("big", "{}\n".repeat(LIMITS.bytes / 4));
  expectFailure(
    await desk.run("verify proof.json --root root --revocations big", { env }),
    2,
    "more than 1000000 lines",
  );
});

test.for([
  ["verify - --root root", 1, "32 MiB"],
  ["verify proof.json --root root --revocations -", 2, "32 MiB"],
  ["verify proof.json --root root --args @-", 2, "32 MiB"],
  ["verify proof.json --root -", 2, "1 MiB"],
  ["verify proof.json --config -", 2, "1 MiB"],
] as const)("%s stops reading a stream that has no end", async ([words, status, limit]) => {
  const ran = await deskWithChain().sh(`yes 2>/dev/null | trustchain ${words}`, { env });
  expectFailure(ran, status, `larger than the limit of ${limit}`);
});
