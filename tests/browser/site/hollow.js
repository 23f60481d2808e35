// Makes the page's adapter offer 2 GiB bindings, and makes its devices hold and do nothing.
// The host's side of a job of any size can then be recorded in a moment.

for (const limit of ['maxBufferSize', 'maxStorageBufferBindingSize']) {
  Object.defineProperty(GPUSupportedLimits.prototype, limit, { get: () => 2 ** 31 });
}

const { requestDevice } = GPUAdapter.prototype;
GPUAdapter.prototype.requestDevice = function () {
  return requestDevice.call(this);
};

const { createBuffer } = GPUDevice.prototype;
GPUDevice.prototype.createBuffer = function (descriptor) {
  return createBuffer.call(this, { ...descriptor, size: Math.min(descriptor.size, 4096) });
};

for (const [type, methods] of [
  [GPUDevice, ['createBindGroup', 'createBindGroupLayout', 'createComputePipeline', 'createPipelineLayout']],
  [GPUCommandEncoder, ['clearBuffer', 'copyBufferToBuffer']],
  [GPUComputePassEncoder, ['dispatchWorkgroups', 'dispatchWorkgroupsIndirect', 'setBindGroup', 'setPipeline']],
  [GPUQueue, ['submit', 'writeBuffer']],
]) {
  methods.forEach((method) => (type.prototype[method] = () => ({})));
}
