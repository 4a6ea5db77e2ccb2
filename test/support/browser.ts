import { pathToFileURL } from "node:url";
import axe from "axe-core";
import { chromium } from "playwright-core";
import type { Browser } from "playwright-core";
import { needProgram } from "./programs.js";

// One for all tests of a process, with which it ends.
let launched: Promise<Browser> | undefined;

/** Opens a file in a real browser. `problems` collects script errors and any request for something else. */
export async function openPage(context, file) {
  const executablePath = needProgram(context, "chromium");
  const browser = await (launched ??= chromium.launch({
    executablePath,
    args: ["--host-resolver-rules=MAP * ~NOTFOUND", "--disable-quic"],
  }));
  const page = await browser.newPage({ viewport: { width: 1300, height: 900 } });
  context.onTestFinished(() => page.close());
  const problems: string[] = [];
  const url = pathToFileURL(file).href;
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("console", (message) => message.type() === "error" && problems.push(message.text()));
  page.on("request", (request) => request.url().startsWith("file:") || problems.push(request.url()));
  await page.goto(url);

  /** The texts of each two of these elements that lie over each other. */
  const overlaps = (selector) =>
    page.$$eval(selector, (elements) => {
      const boxes = elements.map((element) => ({
        text: element.textContent,
        box: element.getBoundingClientRect(),
      }));
      return boxes.flatMap(({ text, box }, index) =>
        boxes
          .slice(0, index)
          .filter(
            (other) =>
              box.left < other.box.right - 0.5 &&
              other.box.left < box.right - 0.5 &&
              box.top < other.box.bottom &&
              other.box.top < box.bottom,
          )
          .map((other) => [text, other.text]),
      );
    });

  /** What the accessibility checker finds. */
  async function barriers() {
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate(() =>
      (globalThis as any).axe.run({ resultTypes: ["violations"] }),
    );
    return violations.map(({ id, nodes }) => `${id}: ${nodes[0].html.slice(0, 200)}`);
  }

  /** The texts of a table's cells, without the rows that are hidden. */
  const rowsOf = (selector) =>
    page.$$eval(`${selector} tbody tr:not([hidden])`, (rows: any[]) =>
      rows.map(({ cells }) => [...cells].map(({ textContent }) => textContent)),
    );
  return { page, problems, overlaps, barriers, rowsOf };
}
