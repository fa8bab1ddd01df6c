// What a `vouched` rule and its belief add to verifying a call under a known chain.
import { invokeUnder } from "../dist/lib/core/mint/mint.js";
import {
  delegate,
  grantCaveats,
  openToken,
  parseRule,
  passBelief,
  signBelief,
  verifyProof,
  writeJson,
} from "../dist/lib/index.js";
import { allowed, medians, row, shown } from "./measure.js";
import { bareSignature, first, root, second, third } from "./workload.js";

const PLAN = { runs: 1500, warmUp: 1000, turn: 50 };
const CALL = { action: "pay", args: { to: "GB29NWBK60161331926819" } };

/** Each call has a belief of its own, with this many links. */
function calls(rule, links) {
  const now = Date.now();
  const caveats = grantCaveats({ actions: ["pay"], rules: [parseRule(rule)] }, { now });
  const chain = openToken(delegate(root, { to: first.did, caveats, now }));
  const proofs = Array.from({ length: PLAN.runs + PLAN.warmUp }, () => {
    let belief = signBelief(second, CALL.args.to, { confidence: 0.9, now });
    for (let link = 1; link < links; link++) belief = passBelief(third, belief, { confidence: 0.8, now });
    return Buffer.from(
      writeJson(invokeUnder(first, chain, { ...CALL, beliefs: links ? [belief] : [], now })),
    ).toString();
  });
  return (run) => allowed(verifyProof(proofs[run], { roots: [root.did], now, ...CALL }));
}

export async function belief() {
  const vouched = `to vouched by ${second.did} >= 0.5`;
  const works = {
    bare: bareSignature().check,
    none: calls(`to=${CALL.args.to}`, 0),
    1: calls(vouched, 1),
    3: calls(vouched, 3),
  };
  const time = await medians(works, PLAN);
  for (const [links, words] of [
    [1, "one link"],
    [3, "three links"],
  ]) {
    const [added, floor] = [time[links] - time.none, links * time.bare];
    row(
      `Added to a call by a belief of ${words}`,
      shown(added),
      `its signature checks: ${shown(floor)}`,
      `${(added / floor).toFixed(2)} ×`,
      "",
    );
  }
}
