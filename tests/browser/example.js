// Tests of the page in examples/web, which use it as a visitor does.

import assert from 'node:assert/strict';

/** The numbers in an element's text. */
async function numbersIn(page, id) {
  const text = await page.locator(id).textContent();
  return text.replaceAll(',', '').match(/\d+(\.\d+)?/g)?.map(Number) ?? [];
}

/** A canvas's pixels, each as its red, green and blue. */
async function pixelsOf(page, id) {
  const bytes = await page.locator(id).evaluate((canvas) => {
    const copy = canvas.cloneNode().getContext('2d');
    copy.drawImage(canvas, 0, 0);
    return Array.from(copy.getImageData(0, 0, canvas.width, canvas.height).data);
  });
  return Array.from({ length: bytes.length / 4 }, (_, pixel) => bytes.slice(4 * pixel, 4 * pixel + 3));
}

/** Waits until `holds`, and fails with the page's own message if that stops first. */
async function until(page, holds) {
  while (!(await holds())) {
    assert.equal(await page.locator('#failure').textContent(), '');
    await page.waitForTimeout(500);
  }
}

async function isHottestAt(page, x, y) {
  const greens = (await pixelsOf(page, '#heat')).map(([, green]) => green);
  const [side, hottest] = [Math.sqrt(greens.length), greens.indexOf(Math.max(...greens))];
  return Math.hypot((hottest % side) / side - x, Math.floor(hottest / side) / side - y) < 0.04;
}

async function checkHeat(page) {
  await until(page, async () => (await numbersIn(page, '#heat-status')).length > 0);
  assert.ok(await isHottestAt(page, 0.5, 0.4));
  const { width, height } = await page.locator('#heat').boundingBox();
  await page.locator('#heat').click({ position: { x: 0.55 * width, y: 0.65 * height } });
  await until(page, () => isHottestAt(page, 0.55, 0.65));
  const [iterations, percentLost] = await numbersIn(page, '#heat-status');
  assert.ok(iterations > 50 && Math.abs(percentLost - 100) < 1, `${iterations} iterations lose ${percentLost}%`);
}

const simulatedSeconds = async (page) => (await numbersIn(page, '#spirals-status'))[1] ?? 0;

/** The species start as a few particles, and each must have come to hold land of its own. */
async function checkSpirals(page) {
  const [[particles], pixels] = [await numbersIn(page, '#spirals-status'), await pixelsOf(page, '#spirals')];
  assert.ok(particles > pixels.length && particles < 5 * pixels.length, `there are ${particles} particles`);
  const share = (isOwn) => pixels.filter(isOwn).length / pixels.length;
  const shares = [
    share(([red, green]) => red > 2 * green),
    share(([red, green, blue]) => red < 1.4 * green && green > 2 * blue),
    share(([red, , blue]) => blue > 2 * red),
  ];
  assert.ok(shares.every((own) => own > 0.01), `the species hold ${shares}`);
}

export const withWebGpu = {
  async the_page_simulates_and_solves(page, address, sites) {
    await page.goto(address);
    await until(page, async () => (await simulatedSeconds(page)) >= 8);
    await page.getByRole('button', { name: 'Pause' }).click();
    await checkHeat(page);
    await checkSpirals(page);
    await page.screenshot({ path: `${sites}/example.png` });
    await page.getByRole('button', { name: 'Restart' }).click();
    await until(page, async () => (await simulatedSeconds(page)) < 8);
  },
};

async function checkRefusal(page, address) {
  await page.goto(address);
  await page.getByRole('alert').waitFor();
  assert.match(await page.getByRole('alert').textContent(), /^This browser has no WebGPU/);
  assert.ok(await page.locator('main').isHidden());
}

export const withoutWebGpu = {
  the_page_says_that_there_is_no_adapter: checkRefusal,

  async the_page_says_that_there_is_no_webgpu(page, address) {
    await page.addInitScript('delete Navigator.prototype.gpu');
    await checkRefusal(page, address);
  },
};
