// A headless browser for tests, with software WebGL. CHROMIUM and FIREFOX name the programs.
import puppeteer from "puppeteer-core";

/** How long a page may take on a busy machine, in milliseconds. */
export const PATIENCE = Number(process.env.PATIENCE ?? 180_000);

/**
 * Runs `work` with a new page, and closes the browser afterwards.
 * @template T
 * @param {(page: import("puppeteer-core").Page) => Promise<T>} work
 * @returns {Promise<T>}
 */
export async function withPage(work, name = "chromium") {
  const chromium = {
    executablePath: process.env.CHROMIUM ?? "/usr/bin/chromium",
    args: [
      "--use-angle=swiftshader",
      "--enable-unsafe-swiftshader",
      "--disable-background-networking",
      // Chromium does not start as root, as in a container, with its sandbox on.
      ...(process.getuid?.() === 0 ? ["--no-sandbox"] : []),
    ],
  };
  const firefox = { browser: "firefox", executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr" };
  const browser = await puppeteer.launch({
    ...{ chromium, firefox }[name],
    timeout: PATIENCE,
    protocolTimeout: PATIENCE,
  });
  try {
    const page = await browser.newPage();
    page.setDefaultTimeout(PATIENCE);
    return await work(page);
  } finally {
    await browser.close();
  }
}
