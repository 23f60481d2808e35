// Runs the tests in headless Chromium. scripts/test-browser builds the sites and calls this.
//
// Usage: node run.js SITES [PART_OF_A_NAME]...

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chromium } from 'playwright-core';

import { withWebGpu, withoutWebGpu } from './example.js';

const TIME_LIMIT_MS = 300_000;
const OFFLINE = [
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

const [sites, ...filters] = process.argv.slice(2);
const outcomes = [];

/** Serves the sites as scripts/serve-web does, on a free port, and returns their address. */
async function serve() {
  const command = ['-u', '-m', 'http.server', '--bind', '127.0.0.1', '--directory', sites, '0'];
  const server = spawn('python3', command, { stdio: ['ignore', 'pipe', 'ignore'] });
  process.on('exit', () => server.kill());
  const [greeting] = await once(server.stdout, 'data');
  return `http://127.0.0.1:${/port (\d+)/.exec(greeting)[1]}`;
}

async function withBrowser(flags, work) {
  const browser = await chromium.launch({ executablePath: process.env.LANEWORK_CHROMIUM, args: [...OFFLINE, ...flags] });
  await work(browser);
  await browser.close();
}

/** Opens a page that gathers its warnings and errors, among which are those that WebGPU finds in any call. */
async function openPage(browser) {
  const page = await browser.newPage({ viewport: { width: 1100, height: 860 } });
  const complaints = [];
  page.setDefaultTimeout(TIME_LIMIT_MS);
  page.on('pageerror', (error) => complaints.push(error.message));
  page.on('console', (message) => ['warning', 'error'].includes(message.type()) && complaints.push(message.text()));
  return { page, complaints };
}

const isWanted = (name) => filters.length === 0 || filters.some((part) => name.includes(part));

/** Runs one test, prints its outcome and says whether it passed. */
async function judge(name, complaints, test) {
  const start = Date.now();
  let timer;
  const timeOut = new Promise((_, reject) => (timer = setTimeout(reject, TIME_LIMIT_MS, new Error('it never ended'))));
  const faults = await Promise.race([test(), timeOut]).then(() => [], (error) => [error.message.split('\n    at ')[0]]);
  clearTimeout(timer);
  faults.push(...complaints.splice(0));
  console.log(`${faults.length ? 'FAILED' : 'ok    '} ${name} (${((Date.now() - start) / 1000).toFixed(1)} s)`);
  faults.slice(0, 3).forEach((fault) => console.log(fault.replace(/^/gm, '    ')));
  outcomes.push(faults.length === 0);
  return faults.length === 0;
}

/** Runs some of the Rust tests in one page. A panic leaves a page unusable, so a failure loads it again. */
async function runRustTests(browser, address, tier, isIncluded, script) {
  const { page, complaints } = await openPage(browser);
  if (script) {
    await page.addInitScript({ path: `${sites}/lanework-browser-tests/${script}` });
  }
  await page.goto(`${address}/lanework-browser-tests/`);
  for (const name of (await page.evaluate(() => globalThis.testNames())).filter(isIncluded)) {
    const test = () => page.evaluate((both) => globalThis.runTest(...both), [tier, name]);
    // The browser rightly complains of a planted fault.
    const heard = name.startsWith('faults::') ? [] : complaints;
    if (isWanted(`${tier} ${name}`) && !(await judge(`${tier} ${name}`, heard, test))) {
      await page.reload();
    }
    complaints.length = 0;
  }
  await page.close();
}

async function runExampleTests(browser, address, tests) {
  for (const [name, test] of Object.entries(tests).filter(([name]) => isWanted(`example::${name}`))) {
    const { page, complaints } = await openPage(browser);
    const heard = tests === withWebGpu ? complaints : [];
    await judge(`example::${name}`, heard, () => test(page, `${address}/lanework-web-example/`, sites));
    await page.close();
  }
}

const address = await serve();
await withBrowser(['--enable-unsafe-webgpu'], async (browser) => {
  const onlyRecords = (name) => name.startsWith('sizes::');
  for (const tier of ['default', 'baseline']) {
    await runRustTests(browser, address, tier, (name) => !onlyRecords(name));
  }
  await runRustTests(browser, address, 'default', onlyRecords, 'hollow.js');
  await runExampleTests(browser, address, withWebGpu);
});
await withBrowser(['--disable-gpu'], (browser) => runExampleTests(browser, address, withoutWebGpu));

const passed = outcomes.filter(Boolean).length;
console.log(`${passed} passed, ${outcomes.length - passed} failed`);
process.exit(passed > 0 && passed === outcomes.length ? 0 : 1);
