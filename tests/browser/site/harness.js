// The page's side of run.js.

import load, { Device, names } from './module.js';

const loading = load();
const panic = new Promise((_, reject) => (globalThis.reportPanic = (message) => reject(new Error(message))));
let opening;

globalThis.testNames = () => loading.then(names);

globalThis.runTest = async (tier, name) => {
  opening ??= loading.then(() => Device.open(tier));
  await Promise.race([panic, opening.then((device) => device.run(name))]);
};
