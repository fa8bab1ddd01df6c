import { defineConfig } from "vitest/config";

/** What `npm test` leaves to `npm run test:soak`, to stay within about six minutes on two cores. */
const SOAKS = "test/**/*.{soak,slow}.test.ts";

export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === "soak" ? SOAKS : "test/**/*.test.ts"],
    exclude: ["**/node_modules/**", ...(mode === "soak" ? [] : [SOAKS])],
    globalSetup: "test/support/build.ts",
    // Each worker loads the source once for all its files, so a test must undo any mock or global that it sets.
    isolate: false,
    maxWorkers: "100%",
    testTimeout: 120_000,
    hookTimeout: 120_000,
  },
}));
