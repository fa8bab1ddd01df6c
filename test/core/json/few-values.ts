import { onTestFinished, vi } from "vitest";
import { LIMITS } from "../../../src/core/base/limits.js";

/** Lowers the limit on values for one test. `test/fuzz/oversized.soak.test.ts` tries the real one. */
export function limitValuesTo(limit) {
  const spy = vi.spyOn(LIMITS, "values", "get").mockReturnValue(limit);
  onTestFinished(() => spy.mockRestore());
}
