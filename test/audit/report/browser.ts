/** Opens a report in Chromium, from a file and offline. The test fails if the page asks for anything or logs anything. */
import { pathToFileURL } from "node:url";
import { type Browser, type BrowserContextOptions, chromium } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { which } from "../../support/programs.js";

export function useBrowser() {
  let browser: Browser;
  beforeAll(async () => {
    const args = ["--disable-background-networking", "--disable-component-update"];
    browser = await chromium.launch({ executablePath: which("chromium"), args });
  });
  afterAll(() => browser?.close());
  return async (path: string, options: BrowserContextOptions = {}) => {
    const page = await browser.newPage({ offline: true, ...options });
    const [url, noise] = [pathToFileURL(path).href, [] as string[]];
    page.on("request", (request) => request.url() === url || noise.push(request.url()));
    page.on("console", (message) => noise.push(message.text()));
    page.on("pageerror", (error) => noise.push(error.message));
    onTestFinished(async () => {
      await page.close();
      expect(noise).toEqual([]);
    });
    await page.goto(url);
    return { page, noise };
  };
}
