/** What a signer cites, at each stated figure and one past it. */
import { expect, test } from "vitest";
import { sha256 } from "../../../src/core/crypto/hash.js";
import { Citations } from "../../../src/gate/citations.js";
import { hashesOf } from "../../../src/guards/mcp/client/reply-hashes.js";

function shown(results: number) {
  const warnings = [];
  const citations = new Citations((warning) => warnings.push(warning));
  for (let n = 0; n < results; n++) citations.shown(hashesOf({ result: { n } }));
  return { citations, warnings };
}

test.for([
  [256, 0],
  [257, 1],
])("of %i results a call cites 256, with %i warning", ([results, warned]) => {
  const { citations, warnings } = shown(results);
  expect([citations.current().length, warnings.length]).toEqual([256, warned]);
});

test.for([4096, 4097])("of %i results, 4,096 wait to be cited", (results) => {
  const [{ citations }, call, cited] = [shown(results), sha256("call"), new Set()];
  for (let turn = 0; turn < 20; turn++) {
    const inputs = citations.current();
    for (const input of inputs) if (input !== call) cited.add(input);
    citations.recorded(call, inputs);
  }
  expect(cited.size).toBe(4096);
});

test("the first 16 blocks of a result are cited", () => {
  const { citations } = shown(0);
  citations.shown(
    hashesOf({ result: { content: Array.from({ length: 17 }, (_, at) => ({ text: `block ${at + 1}` })) } }),
  );
  expect(["block 16", "block 17"].map((text) => citations.current().includes(sha256(text)))).toEqual([true, false]);
});
