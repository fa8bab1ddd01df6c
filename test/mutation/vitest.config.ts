/** The tests that Stryker runs for each mutant: those of the core, the gate and the sandbox's boundary that start no process. */
import { defineConfig } from "vitest/config";
import { BaseSequencer, type Reporter, type TestModule, type TestSpecification, type Vitest } from "vitest/node";

/** Between them these take two thirds of the suite's time. */
const SLOW = /(tuned|json\/(lines|write)|gate\/spending|agreement)\.test\.ts$/;

/** A run ends at its first failure, so start with the file that killed the last mutant, and then with the quickest. */
class KillersFirst extends BaseSequencer {
  override async sort(files: TestSpecification[]) {
    const cost = ({ moduleId }: TestSpecification) => {
      const last = this.ctx.cache.getFileTestResults(`:${moduleId.slice(this.ctx.config.root.length + 1)}`);
      return last?.failed ? -1 : (last?.duration ?? 0);
    };
    // Stryker cannot tell which tests reach code that runs at load, and asks for all. That gets the quick ones.
    const { mutantActivation } = this.ctx.getProvidedContext() as { mutantActivation?: string };
    return files
      .filter(({ moduleId }) => mutantActivation !== "static" || !SLOW.test(moduleId))
      .sort((a, b) => cost(a) - cost(b));
  }
}

/** Stryker reads only the results of tests, so a mutant that stops a file from loading would seem to survive. */
class LoadFailures implements Reporter {
  private vitest: Vitest;
  onInit(vitest: Vitest) {
    this.vitest = vitest;
  }
  onTestModuleEnd(module: TestModule) {
    const [error] = module.errors();
    if (!error) return;
    this.vitest.state.catchError(new Error(error.message), "A test file did not load");
    this.vitest.cancelCurrentRun("test-failure");
  }
}

export default defineConfig({
  test: {
    include: [
      "test/core/**/*.test.ts",
      "test/gate/*.test.ts",
      "test/ledger/{records/,}*.test.ts",
      "test/guards/function.test.ts",
      "test/guards/sandbox/boundary.test.ts",
    ],
    // The properties are too slow to run for each mutant.
    exclude: ["test/core/*properties.test.ts", "**/*.{soak,slow}.test.ts"],
    isolate: false,
    reporters: ["dot", new LoadFailures()],
    sequence: { sequencer: KillersFirst },
    testTimeout: 60_000,
  },
});
