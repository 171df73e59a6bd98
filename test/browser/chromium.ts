import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished } from 'vitest';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome', 'google-chrome-stable'];

function findChromium() {
  const { CHROMIUM_PATH, PATH = '' } = process.env;
  const candidates = CHROMIUM_PATH
    ? [CHROMIUM_PATH]
    : NAMES.flatMap((name) => PATH.split(delimiter).map((folder) => join(folder, name)));
  const found = candidates.find((file) => existsSync(file));
  if (found) return found;
  const fault = CHROMIUM_PATH ? `${CHROMIUM_PATH} does not exist` : `None of ${NAMES.join(', ')} is on PATH`;
  throw new Error(`${fault}. Install Chromium, or set CHROMIUM_PATH to the program of a Chromium or Chrome.`);
}

/**
 * Runs Chromium for the tests of a file, and gives a function that opens a page with empty storage. A test fails if
 * its page throws, warns, or asks any other host for anything. Such a request is never sent.
 */
export function withChromium() {
  let browser: Awaited<ReturnType<typeof chromium.launch>>;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath: findChromium(), args: ['--disable-gpu', '--disable-quic'] });
  });
  afterAll(() => browser?.close());

  return async function open(url) {
    const context = await browser.newContext({ viewport: { width: 1320, height: 820 }, deviceScaleFactor: 1.5 });
    const faults = [];
    await context.route(
      ({ origin }) => origin !== new URL(url).origin,
      (route) => {
        faults.push(`A request for ${route.request().url()}`);
        return route.abort();
      },
    );
    const page = await context.newPage();
    page.on('pageerror', (error) => faults.push(error.message));
    page.on('console', (message) => {
      // Tests cut requests off on purpose.
      const isComplaint = ['warning', 'error'].includes(message.type()) && !message.text().includes('net::ERR_FAILED');
      if (isComplaint) faults.push(message.text());
    });
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    await page.goto(url);
    return page;
  };
}

export const eventually = (read) => expect.poll(read, { timeout: 30_000 });

export const screenshot = (page, name) =>
  page.screenshot({ path: join(import.meta.dirname, '../../test-results', `${name}.png`) });
