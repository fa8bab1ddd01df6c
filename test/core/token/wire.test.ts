/** The limits on a token and a proof. */
import { expect, it } from "vitest";
import { outcome, proofOf, tokenOf } from "../../support/core.js";

it("takes 256 caveats in a link, and no more", () => {
  const stating = (count: number) => outcome(proofOf(tokenOf(Array(count).fill({ type: "max_depth", value: 0 }))));
  expect([stating(256), stating(257)]).toEqual(["ok", "too_large"]);
});

it("takes 32 links in a chain, and no more", () => {
  const linking = (count: number) => outcome(proofOf(tokenOf(...Array(count).fill({}))));
  expect([linking(32), linking(33)]).toEqual(["ok", "too_large"]);
});
