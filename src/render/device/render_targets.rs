//! Render passes, cut into bands of rows so that none runs for long.

use wgpu::{CommandEncoder, RenderPass};

use super::batch::{BatchTexture, Rect};
use super::gpu::Gpu;

/// The textures that a render pass draws to. All start clear, but for the first if `keeps_first`.
#[derive(Default)]
pub struct RenderTargets<'a> {
    pub colors: &'a [&'a BatchTexture],
    pub depth: Option<&'a BatchTexture>,
    pub keeps_first: bool,
    pub queries: Option<&'a wgpu::QuerySet>,
}

impl RenderTargets<'_> {
    /// Calls `record` for each band of rows, with the scissor set to it.
    pub fn draw(&self, gpu: &Gpu, label: &str, record: impl Fn(&mut RenderPass, Rect)) {
        let texture = &self
            .colors
            .first()
            .copied()
            .or(self.depth)
            .expect("a pass has a target")
            .texture;
        let (width, height) = (texture.width(), texture.height());
        // An occlusion query cannot span passes, so a target with queries is drawn in one band.
        let rows = if self.queries.is_some() {
            height
        } else {
            (gpu.band_pixels / u64::from(width)).max(2) as u32 & !1
        };
        for top in (0..height).step_by(rows as usize) {
            gpu.submit(label, |encoder| {
                let (mut pass, rows) =
                    (self.begin(label, encoder, top > 0), rows.min(height - top));
                pass.set_scissor_rect(0, top, width, rows);
                record(&mut pass, [0, top, width, rows]);
            });
        }
    }

    fn begin<'e>(
        &self,
        label: &str,
        encoder: &'e mut CommandEncoder,
        is_resumed: bool,
    ) -> RenderPass<'e> {
        let attach = |(index, target): (usize, &&'_ BatchTexture)| {
            let is_kept = is_resumed || (index == 0 && self.keeps_first);
            let load = if is_kept {
                wgpu::LoadOp::Load
            } else {
                wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT)
            };
            (
                target.view.clone(),
                wgpu::Operations {
                    load,
                    store: wgpu::StoreOp::Store,
                },
            )
        };
        let views: Vec<_> = self.colors.iter().enumerate().map(attach).collect();
        let colors = views.iter().map(|(view, ops)| {
            Some(wgpu::RenderPassColorAttachment {
                view,
                depth_slice: None,
                resolve_target: None,
                ops: *ops,
            })
        });
        encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            label: Some(label),
            color_attachments: &colors.collect::<Vec<_>>(),
            depth_stencil_attachment: self.depth.map(|target| {
                wgpu::RenderPassDepthStencilAttachment {
                    view: &target.view,
                    depth_ops: Some(wgpu::Operations {
                        load: if is_resumed {
                            wgpu::LoadOp::Load
                        } else {
                            wgpu::LoadOp::Clear(1.0)
                        },
                        store: wgpu::StoreOp::Store,
                    }),
                    stencil_ops: None,
                }
            }),
            occlusion_query_set: self.queries,
            ..Default::default()
        })
    }
}
