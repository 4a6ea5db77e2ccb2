import { pathToFileURL } from "node:url";
import { launch } from "puppeteer-core";
import { needProgram } from "./programs.js";

/** Playwright cannot drive a stock Firefox. `problems` collects script errors. */
export async function openInFirefox(context, file) {
  const browser = await launch({
    browser: "firefox",
    executablePath: needProgram(context, "firefox-esr"),
    extraPrefsFirefox: { "network.dns.disabled": true, "network.proxy.type": 0 },
  });
  context.onTestFinished(() => browser.close());
  const page = await browser.newPage();
  const problems: string[] = [];
  page.on("pageerror", (error) => problems.push(String(error)));
  await page.goto(pathToFileURL(file).href);
  return { page, problems };
}
