//! Sorts splats back to front inside a renderer's own wgpu device, buffers and command encoder.
//!
//! The renderer's compute pass finds each splat's depth and whether it is in view. lanework then keeps
//! the visible ones and sorts them. Their number never leaves the device: it lands in the arguments of an
//! indirect draw, and the whole frame is one submission.
//!
//! Run it with `cargo run --example depth_sort`.

use std::error::Error;

use lanework::interop::wgpu31::{self, wgpu};
use lanework::primitives::{Compact, Sort};
use lanework::{Array, Gpu};
use wgpu::BufferUsages;
use wgpu::util::{BufferInitDescriptor, DeviceExt};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const SPLATS: usize = 100_000;

/// The camera looks along z, with a field of view of 90 degrees.
const CULL: &str = "
    @group(0) @binding(0) var<uniform> eye: vec4f;
    @group(0) @binding(1) var<storage> centres: array<vec4f>;
    @group(0) @binding(2) var<storage, read_write> depths: array<f32>;
    @group(0) @binding(3) var<storage, read_write> in_view: array<u32>;

    @compute @workgroup_size(64)
    fn main(@builtin(global_invocation_id) id: vec3u) {
        if id.x < arrayLength(&centres) {
            let seen = centres[id.x] - eye;
            depths[id.x] = seen.z;
            in_view[id.x] = u32(max(abs(seen.x), abs(seen.y)) < seen.z);
        }
    }";

/// What the renderer had before it used lanework.
struct Renderer {
    device: wgpu::Device,
    queue: wgpu::Queue,
    cull: wgpu::ComputePipeline,
    bindings: wgpu::BindGroup,
    eye: wgpu::Buffer,
    depths: wgpu::Buffer,
    in_view: wgpu::Buffer,
    /// The splats to draw, farthest first.
    draw_order: wgpu::Buffer,
    /// The arguments of `draw_indirect`: four vertices, the number of instances, and two zeros.
    draw_arguments: wgpu::Buffer,
}

impl Renderer {
    fn new(centres: &[[f32; 4]]) -> Result<Self> {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
        // WebGPU's defaults would do, but these let lanework use its tuned kernels.
        let (required_features, required_limits) = wgpu31::requirements(&adapter);
        let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..Default::default() };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))?;

        let buffer =
            |contents: &[u8], usage| device.create_buffer_init(&BufferInitDescriptor { label: None, contents, usage });
        // Only the check at the end needs COPY_SRC.
        let storage = BufferUsages::STORAGE | BufferUsages::COPY_SRC;
        let eye = buffer(&[0; 16], BufferUsages::UNIFORM | BufferUsages::COPY_DST);
        let [depths, in_view, draw_order] = [(); 3].map(|()| buffer(&vec![0; 4 * centres.len()], storage));
        let draw_arguments = buffer(bytemuck::cast_slice(&[4u32, 0, 0, 0]), storage | BufferUsages::INDIRECT);
        let centres = buffer(bytemuck::cast_slice(centres), storage);

        let source = wgpu::ShaderSource::Wgsl(CULL.into());
        let cull = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("cull"),
            layout: None,
            module: &device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source }),
            entry_point: None,
            compilation_options: Default::default(),
            cache: None,
        });
        let entries: Vec<_> = (0..)
            .zip([&eye, &centres, &depths, &in_view])
            .map(|(binding, buffer)| wgpu::BindGroupEntry { binding, resource: buffer.as_entire_binding() })
            .collect();
        let layout = &cull.get_bind_group_layout(0);
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries: &entries });
        Ok(Self { device, queue, cull, bindings, eye, depths, in_view, draw_order, draw_arguments })
    }

    fn frame(&self, eye: [f32; 4], sorter: &mut DepthSorter) -> Result<()> {
        self.queue.write_buffer(&self.eye, 0, bytemuck::cast_slice(&eye));
        let mut encoder = self.device.create_command_encoder(&Default::default());
        {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&self.cull);
            pass.set_bind_group(0, &self.bindings, &[]);
            pass.dispatch_workgroups(SPLATS.div_ceil(64) as u32, 1, 1);
        }
        sorter.record(&mut encoder)?;
        // A render pass would follow here, with `draw_indirect(&self.draw_arguments, 0)`.
        self.queue.submit([encoder.finish()]);
        Ok(())
    }
}

/// lanework's part: the renderer's buffers as arrays, and two arrays of its own.
struct DepthSorter {
    gpu: Gpu,
    depths: Array<f32>,
    in_view: Array<u32>,
    draw_order: Array<u32>,
    instances: Array<u32>,
    ids: Array<u32>,
    visible_depths: Array<f32>,
}

impl DepthSorter {
    fn new(renderer: &Renderer) -> lanework::Result<Self> {
        let gpu = wgpu31::borrow(&Gpu::builder(), &renderer.device, &renderer.queue)?;
        Ok(Self {
            depths: wgpu31::wrap(&gpu, &renderer.depths, ..)?,
            in_view: wgpu31::wrap(&gpu, &renderer.in_view, ..)?,
            draw_order: wgpu31::wrap(&gpu, &renderer.draw_order, ..)?,
            instances: wgpu31::wrap(&gpu, &renderer.draw_arguments, 1..2)?,
            ids: gpu.upload(&(0..SPLATS as u32).collect::<Vec<_>>())?,
            visible_depths: gpu.zeros(SPLATS)?,
            gpu,
        })
    }

    /// Nothing here submits or waits.
    fn record(&mut self, encoder: &mut wgpu::CommandEncoder) -> lanework::Result<()> {
        let Self { gpu, depths, in_view, draw_order, instances, ids, visible_depths } = self;
        let rec = &mut wgpu31::record_into(gpu, encoder);
        Compact::flagged(&*in_view).record(rec, &*depths, &mut *visible_depths, &mut *instances)?;
        Compact::flagged(&*in_view).record(rec, &*ids, &mut *draw_order, &mut *instances)?;
        Sort::descending().length(&*instances).pairs(rec, visible_depths, draw_order)
    }
}

/// Points scattered through a cube of side 16. They lie on a fine grid, so the host's arithmetic is exactly the device's.
fn scattered_centres() -> Vec<[f32; 4]> {
    let mut state = 1u32;
    let mut coordinate = || {
        state = state.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (state >> 20) as f32 / 256.0 - 8.0
    };
    (0..SPLATS).map(|_| [coordinate(), coordinate(), coordinate(), 1.0]).collect()
}

fn draw_order_on_the_host(centres: &[[f32; 4]], eye: [f32; 4]) -> Vec<u32> {
    let seen = |id: u32| [0, 1, 2].map(|axis| centres[id as usize][axis] - eye[axis]);
    let is_in_view = |[x, y, z]: [f32; 3]| x.abs().max(y.abs()) < z;
    let mut order: Vec<u32> = (0..SPLATS as u32).filter(|&id| is_in_view(seen(id))).collect();
    order.sort_by(|&a, &b| seen(b)[2].total_cmp(&seen(a)[2]));
    order
}

fn main() -> Result<()> {
    let centres = scattered_centres();
    let renderer = Renderer::new(&centres)?;
    let mut sorter = DepthSorter::new(&renderer)?;
    // The camera flies through the cloud and out of its far side.
    for z in [-12.0, 0.0, 9.0] {
        let eye = [0.5, -1.0, z, 1.0];
        renderer.frame(eye, &mut sorter)?;

        let visible = sorter.instances.to_vec()?[0] as usize;
        if sorter.draw_order.slice(..visible)?.to_vec()? != draw_order_on_the_host(&centres, eye) {
            return Err(format!("with the camera at z = {z}, the order differs from the host's").into());
        }
        println!("camera at z = {z}: {visible} of {SPLATS} splats are in view, and sorted back to front");
    }
    Ok(())
}

#[test]
fn each_frame_has_the_hosts_draw_order() -> Result<()> {
    main()
}
