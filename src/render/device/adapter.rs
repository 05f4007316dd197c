//! Choosing an adapter: a real GPU, else a software one, else OpenGL.

use pollster::block_on;
use wgpu::{Adapter, Backend, Backends, DeviceType};

use super::gpu::Gpu;
use crate::diagnostic::{Diagnostic, Result, contain_panic};
use crate::render::image::self_test;
use crate::render::image::steps::Executor;

const WHAT_TO_INSTALL: &str = if cfg!(target_os = "macos") {
    "fxbake needs Metal: run it on a Mac, or in a virtual machine with graphics turned on"
} else if cfg!(windows) {
    "update Windows: Direct3D 12 and its software adapter, WARP, come with Windows 10 and later"
} else {
    "install Mesa's software driver, which needs no GPU:\n\
     Debian, Ubuntu: sudo apt-get install mesa-vulkan-drivers libvulkan1\n\
     Fedora: sudo dnf install mesa-vulkan-drivers vulkan-loader\n\
     Arch: sudo pacman -S vulkan-swrast vulkan-icd-loader\n\
     Alpine: sudo apk add mesa-vulkan-swrast vulkan-loader"
};

/// Every adapter, best first, as [`crate::render::Renderer::adapter`] names it. With none, the error says what to install.
pub fn adapters() -> Result<Vec<String>> {
    let names: Vec<String> = best_first().map(|adapter| describe(&adapter)).collect();
    if names.is_empty() {
        Err(none_found())
    } else {
        Ok(names)
    }
}

pub fn open(name: Option<&str>) -> Result<(Gpu, String)> {
    let wanted = name.unwrap_or_default().to_lowercase();
    let mut passed_over = Vec::new();
    let mut refusal = None;
    for adapter in best_first() {
        let description = describe(&adapter);
        if !description.to_lowercase().contains(&wanted) {
            passed_over.push(description);
            continue;
        }
        match contain_panic("the driver failed", || open_device(&adapter)) {
            Ok(gpu) => return Ok((gpu, description)),
            Err(error) => refusal.get_or_insert_with(|| refused(&description, &error)),
        };
    }
    Err(match (refusal, name) {
        (Some(refusal), _) => refusal,
        (None, Some(name)) if !passed_over.is_empty() => {
            Diagnostic::new(format!("no adapter's name contains `{name}`"))
                .hint(format!("the adapters are: {}", passed_over.join("; ")))
        }
        _ => none_found(),
    })
}

fn open_device(adapter: &Adapter) -> Result<Gpu> {
    let gpu = Gpu::open(adapter)?;
    // Self-test the backends that can fail silently. Where OpenGL is older than 4.2 yet has compute shaders, as NVIDIA's is
    // when asked for 3.3, wgpu 31 binds every texture to slot 0. Direct3D may have no compiler that works, as under Wine.
    if matches!(adapter.get_info().backend, Backend::Gl | Backend::Dx12) {
        self_test::run(Executor::Gpu(&gpu))?;
    }
    Ok(gpu)
}

pub fn refused(adapter: &str, cause: &Diagnostic) -> Diagnostic {
    Diagnostic::new(format!("{adapter} cannot be used: {cause}")).hint(WHAT_TO_INSTALL)
}

/// Lazy, because starting OpenGL is slow and seldom needed.
fn best_first() -> impl Iterator<Item = Adapter> {
    let allowed = Backends::from_env().unwrap_or(Backends::all());
    [Backends::PRIMARY, Backends::GL]
        .into_iter()
        .flat_map(move |family| {
            let backends = family & allowed;
            let instance = wgpu::Instance::new(wgpu::InstanceDescriptor {
                backends,
                flags: wgpu::InstanceFlags::empty().with_env(),
                ..wgpu::InstanceDescriptor::new_without_display_handle_from_env()
            });
            let mut adapters = block_on(instance.enumerate_adapters(backends));
            // Rank Direct3D last among equals: its only compiler may be FXC, which refuses some valid shaders.
            adapters.sort_by_key(|adapter| adapter.get_info().backend == Backend::Dx12);
            adapters.sort_by_key(|adapter| match adapter.get_info().device_type {
                DeviceType::DiscreteGpu => 0,
                DeviceType::IntegratedGpu => 1,
                DeviceType::VirtualGpu | DeviceType::Other => 2,
                DeviceType::Cpu => 3,
            });
            adapters
        })
}

fn describe(adapter: &Adapter) -> String {
    let info = adapter.get_info();
    let api = match info.backend {
        Backend::Vulkan => "Vulkan",
        Backend::Metal => "Metal",
        Backend::Dx12 => "Direct3D 12",
        Backend::Gl => "OpenGL",
        other => other.to_str(),
    };
    let kind = if info.device_type == DeviceType::Cpu {
        ", software"
    } else {
        ""
    };
    format!("{} on {api}{kind}", info.name)
}

fn none_found() -> Diagnostic {
    let error = Diagnostic::new("no graphics adapter was found").hint(WHAT_TO_INSTALL);
    match std::env::var("WGPU_BACKEND") {
        Ok(backend) => error.hint(format!("WGPU_BACKEND limits the search to `{backend}`")),
        Err(_) => error,
    }
}
