// Checks WGSL files with Tint, the compiler in Chrome, on Dawn's null back end.
//
// Usage: node check.js FILE...
// Each error goes to standard error as FILE:LINE: MESSAGE, and makes the exit status 1.

import { readFileSync } from 'node:fs';
import { create } from 'webgpu';

// Dawn shuts down when this is collected, so it stays reachable.
globalThis.dawn = create(['backend=null']);
const adapter = await globalThis.dawn.requestAdapter();
const device = await adapter.requestDevice();

let failed = false;
for (const file of process.argv.slice(2)) {
  const code = readFileSync(file, 'utf8');
  device.pushErrorScope('validation');
  const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
  if (await device.popErrorScope()) {
    failed = true;
    for (const { type, lineNum, message } of messages) {
      console.error(`${file}:${lineNum}: ${type}: ${message}\n    ${code.split('\n')[lineNum - 1]?.trim() ?? ''}`);
    }
  }
}
process.exit(failed ? 1 : 0);
