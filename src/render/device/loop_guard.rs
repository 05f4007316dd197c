//! Detects a shader that Mesa's software adapter has cut short.
//!
//! llvmpipe gives all the loops of a shader 65,535 iterations between them, and then leaves every loop after one turn.
//! So a short loop with a known result runs last, and sets a flag in a storage buffer if its result is wrong.

use std::sync::atomic::{AtomicBool, Ordering};

use wgpu::BufferUsages;
use wgpu::util::DeviceExt;

use super::layouts::{bind_group, layout};

pub const GROUP: u32 = 2;
/// The buffer's first contents: the loop's count, kept here so that the compiler cannot fold it, and the flag.
const START: [u32; 2] = [3, 0];

const GUARDED: &str = "@group(2) @binding(0) var<storage, read_write> loop_guard: array<u32, 2>;
fn check_loops() {
    var bits = 1u;
    for (var turn = 0u; turn < loop_guard[0]; turn++) { bits = hash(bits); }
    if bits != hash(hash(hash(1u))) { loop_guard[1] = 1u; }
}
";

/// The `fn check_loops` that entry points call after their effects.
pub fn wgsl(is_guarded: bool) -> &'static str {
    if is_guarded {
        GUARDED
    } else {
        "fn check_loops() {}\n"
    }
}

pub struct LoopGuard {
    pub layout: wgpu::BindGroupLayout,
    group: wgpu::BindGroup,
    pub buffer: wgpu::Buffer,
    /// Whether a guarded draw has been made since the flag was last read.
    pub is_used: AtomicBool,
}

impl LoopGuard {
    pub fn new(device: &wgpu::Device, has_compute: bool) -> Self {
        let storage = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only: false },
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let mut stages = wgpu::ShaderStages::FRAGMENT;
        stages.set(wgpu::ShaderStages::COMPUTE, has_compute);
        let layout = layout(device, "loop guard", stages, &[storage]);
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        let buffer = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: Some("loop guard"),
            contents: bytemuck::bytes_of(&START),
            usage,
        });
        let group = bind_group(device, "loop guard", &layout, [buffer.as_entire_binding()]);
        Self {
            layout,
            group,
            buffer,
            is_used: AtomicBool::new(false),
        }
    }

    /// What a guarded draw binds as its [`GROUP`].
    pub fn group(&self) -> &wgpu::BindGroup {
        self.is_used.store(true, Ordering::Relaxed);
        &self.group
    }
}
