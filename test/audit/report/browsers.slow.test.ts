/** What a reader of an incident needs of the page, in both browsers. */
import { execFileSync } from "node:child_process";
import { readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, it } from "vitest";
import { sha256 } from "../../../src/core/crypto/hash.js";
import { finished, newDesk, PROJECT } from "../../support/cli.js";
import { proofOf, tokenOf } from "../../support/core.js";
import { logOf } from "../../support/custody.js";
import { needs } from "../../support/programs.js";
import { useBrowser } from "./browser.js";
import { useFirefox } from "./firefox.js";
import { deskWithLog, incidentLog, intruder, leakLog, PAGE, REPORT } from "./logs.js";

const [DESKTOP, PHONE] = [
  { width: 1280, height: 720 },
  { width: 360, height: 700 },
];

for (const [name, program, use] of [
  ["Chromium", "chromium", useBrowser],
  ["Firefox", "firefox-esr", useFirefox],
] as const) {
  describe.runIf(needs(program, "pdftohtml"))(`an incident in ${name}`, () => {
    const open = use();
    async function reportOn(lines: readonly string[], viewport = DESKTOP, more = "") {
      const desk = deskWithLog(lines);
      await desk.run(`${REPORT} ${more}`);
      const { page } = await open(desk.path("report.html"), { viewport });
      const texts = (selector: string): Promise<string[]> =>
        page.evaluate(
          (chosen) =>
            [...document.querySelectorAll(chosen)]
              .filter((element) => element.checkVisibility())
              .map(({ textContent }) => textContent.replace(/\s+/g, " ").trim()),
          selector,
        );
      const click = (selector: string) => page.evaluate((chosen) => document.querySelector(chosen).click(), selector);
      return { desk, page, texts, click };
    }

    it("tells the story on the first screen, with the log's integrity below it", async () => {
      const { page, texts } = await reportOn(await leakLog());
      expect(await texts("h1, #calls li > p:first-child, #state h3, #next code, #integrity b")).toEqual([
        "coder's key leaked: 6 calls were allowed after 12:30 UTC on 1 Jan 2030",
        "1 × ship the login fix by coder 2030-01-01 12:35",
        "5 × logs by intruder, on coder's authority 2030-01-01 12:45",
        "The key is stopped",
        "trustchain audit log --finding after-compromise",
        "trustchain audit exposure coder --since 2030-01-01T12:30:00.000Z",
        "The log is intact: 12 records verified.",
      ]);
      const bottom = await page.evaluate(() => document.querySelector("#integrity").getBoundingClientRect().bottom);
      expect(bottom).toBeLessThan(DESKTOP.height);
    });

    it("opens a call to its chain, its intents and its approval", async () => {
      const { texts, click } = await reportOn(await leakLog());
      expect(await texts(".chain li")).toEqual([]);
      for (const record of [2, 6]) await click(`#record-1-${record} summary`);
      expect(await texts(".chain li")).toEqual([
        "root is the root",
        "root delegated to coder: ship the login fix 2030-01-01 12:00:00",
        "root approved this call: agreed: ship the login fix 2030-01-01 12:00:00",
        "The call ended with exit 0 record 3, after 40 ms",
        "root is the root",
        "root delegated to coder leaked: ship the login fix 2030-01-01 12:00:00",
        "coder delegated to intruder: routine checks 2030-01-01 12:00:00",
      ]);
    });

    it("goes from a finding to its records, and filters them by agent", async () => {
      const { page, texts, click } = await reportOn(await leakLog());
      const rows = async () => (await texts("#records td:first-child")).join(" ");
      await click("#findings summary a");
      expect([await rows(), await page.evaluate(() => location.hash)]).toEqual(["4 6 7 8 9 10", "#records"]);
      await page.evaluate((did) => {
        const { agent } = document.forms[0].elements;
        agent.value = did;
        agent.dispatchEvent(new Event("input", { bubbles: true }));
      }, intruder.did);
      expect([await rows(), ...(await texts("output"))]).toEqual([
        "6 7 8 9 10",
        "5 of 11 match: intruder, after-compromise",
      ]);
    });

    it.each([DESKTOP, PHONE])(
      "fits $width px, with the grave calls between the leak and the revocation",
      async (size) => {
        const { page, texts } = await reportOn(await leakLog({ words: "W".repeat(300) }), size);
        expect(await texts(".mark text")).toEqual(["coder leaked 12:30", "coder revoked 13:00"]);
        const [leak, first, last, revocation] = await page.evaluate(() =>
          [".mark.leak line", ".chart .bar-grave", ".mark.revocation line"].flatMap((part) =>
            [...document.querySelectorAll(part)].map((element) => element.getBoundingClientRect().left),
          ),
        );
        expect([leak < first, first < last, last < revocation]).toEqual([true, true, true]);
        expect(await page.evaluate(() => document.querySelector("#state").getBoundingClientRect().bottom)).toBeLessThan(
          size.height,
        );
        const width = await page.evaluate(() => {
          for (const details of document.querySelectorAll("details")) details.open = true;
          return document.documentElement.scrollWidth;
        });
        expect(width).toBeLessThanOrEqual(size.width);
      },
    );

    it.each([
      ["a leak and a trace", incidentLog, "sub's key leaked"],
      ["long words", () => leakLog({ words: "W".repeat(300) }), "coder's key leaked"],
      ["the longest chain", () => logOf(proofOf(tokenOf(...Array(32).fill({})))), "All quiet"],
    ])("prints %s at 9 pt or more", async (_what, make, headline) => {
      const { desk, page, click } = await reportOn(await make(), DESKTOP, `--trace ${sha256(PAGE)}`);
      await click(".chain summary");
      desk.write("report.pdf", await page.pdf({ format: "A4" }));
      const xml = String(execFileSync("pdftohtml", ["-xml", "-i", "-zoom", "3", "-stdout", desk.path("report.pdf")]));
      const points = [...xml.matchAll(/<fontspec id="\d+" size="(\d+)"/g)].map(([, size]) => Number(size) / 3);
      for (const words of [headline, "is the root", "Trusted root"]) expect(xml).toContain(words);
      expect(Math.min(...points)).toBeGreaterThanOrEqual(9);
      expect(Math.min(...points)).toBeLessThan(11);
    });
  });
}

it.runIf(needs("chromium"))("scripts/picture.js makes the incident guide's picture, and it is small", async () => {
  const desk = newDesk();
  const words = [join(PROJECT, "scripts/picture.js"), desk.path("report.png"), desk.path("report.html")];
  const ran = await finished(desk.spawn(process.execPath, words));
  expect(ran.status, ran.stderr).toBe(0);
  const headline = /<h1>(.*?)</.exec(desk.read("report.html"))[1].replace("&#39;", "'");
  expect(readFileSync(join(PROJECT, "docs/guides/incident.md"), "utf8")).toContain(headline);
  for (const picture of [words[1], join(PROJECT, "docs/report.png")])
    expect(statSync(picture).size).toBeLessThan(150_000);
});
