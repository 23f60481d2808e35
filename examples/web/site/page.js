// Shows the pictures that the Rust half computes.

import load, { Device, Plate, Spirals } from './module.js';

const element = (id) => document.getElementById(id);

function fail(message) {
  element('failure').textContent = message;
  element('failure').hidden = false;
}

function paint(canvas, pixels) {
  const side = Math.sqrt(pixels.length / 4);
  canvas.width = canvas.height = side;
  canvas.getContext('2d').putImageData(new ImageData(new Uint8ClampedArray(pixels.buffer), side), 0, 0);
}

async function runSpirals(device) {
  let wantedSeed = 1;
  let isPaused = false;
  const setPaused = (paused) => {
    isPaused = paused;
    element('pause').textContent = paused ? 'Resume' : 'Pause';
  };
  element('pause').onclick = () => setPaused(!isPaused);
  element('restart').onclick = () => {
    wantedSeed++;
    setPaused(false);
  };
  for (;;) {
    const seed = wantedSeed;
    const spirals = new Spirals(device, seed);
    while (seed === wantedSeed) {
      paint(element('spirals'), await spirals.frame());
      const particles = (await spirals.counts()).reduce((sum, count) => sum + count);
      element('spirals-status').textContent =
        `${particles.toLocaleString('en')} particles after ${spirals.time().toFixed(1)} s`;
      do {
        await new Promise(requestAnimationFrame);
      } while (isPaused);
    }
    spirals.free();
  }
}

async function runHeat(device) {
  const plate = await Plate.build(device);
  const canvas = element('heat');
  let heater = [0.5, 0.4];
  let wake = () => {};
  canvas.onclick = ({ offsetX, offsetY }) => {
    heater = [offsetX / canvas.clientWidth, offsetY / canvas.clientHeight];
    wake();
  };
  for (;;) {
    const solving = heater;
    const solution = await plate.solve(...solving);
    paint(canvas, solution.pixels);
    element('heat-status').textContent =
      `${solution.iterations} iterations; ${(100 * solution.balance).toFixed(1)}% of the heat leaves by the edges`;
    solution.free();
    // A click during the solve is served at once.
    if (heater === solving) {
      await new Promise((resolve) => (wake = resolve));
    }
  }
}

async function main() {
  await load();
  const device = await Device.open().catch(console.info);
  if (!device) {
    element('device').hidden = true;
    fail('This browser has no WebGPU, so the page cannot run. Try a recent Chrome, Edge, Firefox or Safari, '
      + 'and load the page from localhost or over HTTPS. On Linux, WebGPU may have to be turned on first.');
    return;
  }
  element('device').textContent = 'Both pictures are computed on this machine, through WebGPU.';
  document.querySelector('main').hidden = false;
  await Promise.all([runSpirals(device), runHeat(device)]);
}

main().catch((error) => fail(`The page stopped: ${error.message}`));
