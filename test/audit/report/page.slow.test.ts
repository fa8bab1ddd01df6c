import { describe, expect, it } from "vitest";
import { sha256 } from "../../../src/core/crypto/hash.js";
import { coder, sub } from "../../support/core.js";
import { needs } from "../../support/programs.js";
import { useBrowser } from "./browser.js";
import { busyLog, deskWithLog, incidentLog, leakLog, PAGE, REPORT } from "./logs.js";

const HOSTILE = `"'></title></script></svg><img src=x onerror=alert(1)><!-- \u202e\${1}`;

describe.runIf(needs("chromium"))("the report in Chromium", () => {
  const open = useBrowser();
  const reportOn = async (lines: readonly string[], options = {}) => {
    const desk = deskWithLog(lines);
    await desk.run(`${REPORT} --trace ${sha256(PAGE)}`);
    return open(desk.path("report.html"), options);
  };
  const shownRows = (page) => page.locator("#records tbody tr:visible td:first-child").allTextContents();

  it("gives the incident first, and draws who delegated to whom", async () => {
    const { page } = await reportOn(await incidentLog());
    expect(await page.locator("h1, h2").allTextContents()).toEqual([
      "sub's key leaked: 1 call was allowed after 12:30 UTC on 1 Jan 2030",
      ...["Timeline", "Delegation", "Trace of an input", "Findings", "What was checked", "Records"],
    ]);
    expect(await page.locator(".figures dd").allTextContents()).toEqual(["6", "4", "0", "4", "4"]);
    const cards = page.locator("#delegation svg:visible .card");
    expect(await cards.count()).toBe(5);
    expect(await page.locator("#delegation svg:visible .arrow").count()).toBe(4);
    // The forged proof names coder, and a stranger revoked coder. Neither counts.
    const coders = await cards.filter({ hasText: coder.did }).textContent();
    expect(coders).toMatch(/^coder.*ship the login fix to staging.*1 allowed, 1 stopped$/s);
    expect(await cards.filter({ hasText: "revoked" }).locator("code").allTextContents()).toEqual([sub.did]);
    expect(await page.locator("#record-1-19").textContent()).toMatch(/unverified\s+claims to be coder/);
  });

  it("draws a trace across three agents, each call to the right of its cause", async () => {
    const { page } = await reportOn(await incidentLog());
    expect(await page.locator("#trace").textContent()).toContain("4 calls by 3 agents relied on it");
    const cards = await page.locator("#trace svg:visible .card").evaluateAll((all) =>
      all.map((card) => ({
        text: card.querySelector("b").textContent,
        x: card.querySelector("rect").x.baseVal.value,
      })),
    );
    const columns = [...new Set(cards.map(({ x }) => x))].sort((a, b) => a - b);
    expect(cards.map(({ text, x }) => `${columns.indexOf(x)} ${text}`)).toEqual([
      ...["0 reader", "1 The input", "2 reader", "3 sub", "3 sub", "4 mailer"],
    ]);
  });

  it("filters the table, and clears the filter to follow a link", async () => {
    const { page } = await reportOn(await incidentLog());
    await page.getByLabel("Filter by result").selectOption("blocked");
    expect(await shownRows(page)).toEqual(["7", "11", "19", "22"]);
    await page.getByLabel("Filter by words").fill(`DEPLOY ${sub.did}`);
    await page.keyboard.press("Enter");
    expect(await shownRows(page)).toEqual(["11"]);
    expect(await page.locator("output").textContent()).toContain("1 of 16 match");
    await page.locator("#findings td a").first().click();
    expect(await page.locator("tr:target .chain").getAttribute("open")).toBe("");
    expect(await page.locator("tr:target:visible").textContent()).toContain("after-compromise");
  });

  it("keeps agents' text as text", async () => {
    const { page } = await reportOn(await incidentLog(HOSTILE));
    const plain = await reportOn(await incidentLog());
    const elements = (of) => of.evaluate(() => [...document.querySelectorAll("*")].map(({ tagName }) => tagName));
    expect(await elements(page)).toEqual(await elements(plain.page));
    const shown = HOSTILE.replace("\u202e", "\\u202e");
    for (const place of ["#delegation svg.across", "#delegation details", "#timeline table", "#record-1-17"]) {
      expect(await page.locator(place).first().textContent()).toContain(shown);
    }
  });

  it("keeps agents' text as text on the first screen, and in a chain", async () => {
    const [{ page }, plain] = [await reportOn(await leakLog({ words: HOSTILE })), await reportOn(await leakLog())];
    const elements = (of) => of.evaluate(() => [...document.querySelectorAll("*")].map(({ tagName }) => tagName));
    expect(await elements(page)).toEqual(await elements(plain.page));
    for (const place of ["#calls b", "#record-1-2 .chain li:nth-child(2)", "#record-1-2 .chain li:nth-child(3)"]) {
      expect(await page.locator(place).first().textContent()).toContain(HOSTILE.replace("\u202e", "\\u202e"));
    }
  });

  it("has a policy that stops any other script, style or file", async () => {
    const { page, noise } = await reportOn(await incidentLog());
    const blocked = await page.evaluate(async () => {
      const directives: string[] = [];
      for (const [name, fields] of Object.entries({
        script: { textContent: "document.title = 'ran'" },
        style: { textContent: "h1 { display: none }" },
        img: { src: "beside.png" },
      })) {
        const violation = new Promise((resolve) => addEventListener("securitypolicyviolation", resolve));
        document.body.append(Object.assign(document.createElement(name), fields));
        directives.push((await violation).effectiveDirective);
      }
      return directives;
    });
    expect(blocked).toEqual(["script-src-elem", "style-src-elem", "img-src"]);
    expect(await page.title()).not.toBe("ran");
    page.removeAllListeners("console").removeAllListeners("request");
    noise.length = 0;
  });

  it("fits a phone, follows a dark theme, and prints light and unfolded", async () => {
    const options = { viewport: { width: 360, height: 700 }, colorScheme: "dark" };
    const { page } = await reportOn(await incidentLog("W".repeat(900)), options);
    const ink = () => page.evaluate(() => getComputedStyle(document.body).color);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(360);
    expect(await page.locator("#delegation .outline .card:visible").count()).toBe(5);
    expect(await page.locator("#delegation svg:visible").count()).toBe(0);
    expect(await ink()).toBe("rgb(228, 233, 241)");
    await page.emulateMedia({ media: "print" });
    expect(await ink()).toBe("rgb(26, 34, 48)");
    await page.pdf();
    expect(await page.locator("details:not([open], .chain)").count()).toBe(0);
  });

  it("is whole without its script", async () => {
    const { page } = await reportOn(await incidentLog(), { javaScriptEnabled: false });
    expect([(await shownRows(page)).length, await page.locator("#filters").isVisible()]).toEqual([16, false]);
  });

  it("shows part of a large log, counts all of it, and says what it left out", async () => {
    const lines = await busyLog(1100);
    const { page } = await reportOn(lines);
    const calls = lines.filter((line) => line.includes('"kind":"action"')).length;
    const number = (text: string) => Number(/([\d,]+) call/.exec(text)[1].replace(",", ""));
    const bars = await page.locator(".chart rect title").allTextContents();
    expect(bars.reduce((sum, text) => sum + number(text), 0)).toBe(calls);
    const notes = (await page.locator(".note").allTextContents()).join("\n").replace(/[,]/g, "");
    for (const part of [
      "14 of 64 links",
      "15 of 61 agents",
      `100 of ${calls - 1} calls`,
      `1000 of ${lines.length} verified`,
    ]) {
      expect(notes).toContain(part);
    }
    expect(notes).toMatch(/20 of \d+ findings/);
    expect(await page.locator("#records tbody tr").count()).toBe(1000);
    expect(await page.locator("#delegation svg:visible .card.bad code").textContent()).toBe(sub.did);
    expect(notes).toContain("No record with a grave finding is left out");
    const broken = await page.evaluate(() => [...document.links].filter(({ hash }) => !document.querySelector(hash)));
    expect(broken).toEqual([]);
  });
});
