// Headless Chromium for tests, with software WebGL. CHROMIUM names the program.
import puppeteer from "puppeteer-core";

/** How long a page may take on a busy machine, in milliseconds. */
export const PATIENCE = 180_000;

/**
 * Runs `work` with a new page, and closes the browser afterwards.
 * @template T
 * @param {(page: import("puppeteer-core").Page) => Promise<T>} work
 * @returns {Promise<T>}
 */
export async function withPage(work) {
  const browser = await puppeteer.launch({
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
    timeout: PATIENCE,
    protocolTimeout: PATIENCE,
    args: [
      "--use-angle=swiftshader",
      "--enable-unsafe-swiftshader",
      "--disable-background-networking",
      // Chromium does not start as root, as in a container, with its sandbox on.
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ],
  });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(PATIENCE);
    return await work(page);
  } finally {
    await browser.close();
  }
}
