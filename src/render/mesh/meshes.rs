//! Triangles on the device.

use wgpu::{Buffer, BufferUsages, VertexBufferLayout};

use crate::render::device::gpu::{BUFFER_BYTES, Gpu};
use crate::render::device::pipelines::Pipeline;

use crate::mesh::BakeVertex;
use crate::scene::{Part, Vertex};

pub const VERTEX_LAYOUT: VertexBufferLayout<'static> = VertexBufferLayout {
    array_stride: size_of::<Vertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Float32x3, 3 => Float32x4, 4 => Float32x4, 5 => Float32x4],
};

pub const BAKE_VERTEX_LAYOUT: VertexBufferLayout<'static> = VertexBufferLayout {
    array_stride: size_of::<BakeVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![6 => Float32x2, 7 => Float32x4],
};

/// The most vertices in one buffer, in whole triangles. A larger part is cut into pieces of this many corners.
const PIECE: usize = 4 * BUFFER_BYTES / size_of::<Vertex>() / 3 * 3;

#[derive(Clone)]
pub struct Mesh {
    material: wgpu::BindGroup,
    vertices: Buffer,
    bake_vertices: Option<Buffer>,
    indices: Buffer,
}

impl Mesh {
    /// One mesh, or several if the part is larger than a buffer. `bake_vertices` say where its vertices lie in UV space, and may be empty.
    pub fn upload(
        gpu: &Gpu,
        part: &Part,
        bake_vertices: &[BakeVertex],
        material: &wgpu::BindGroup,
    ) -> Vec<Self> {
        let mesh = |vertices: &[Vertex], bake_vertices: &[BakeVertex], indices: &[u32]| Self {
            material: material.clone(),
            vertices: gpu.buffer(
                "vertices",
                BufferUsages::VERTEX,
                bytemuck::cast_slice(vertices),
            ),
            bake_vertices: (!bake_vertices.is_empty()).then(|| {
                gpu.buffer(
                    "bake vertices",
                    BufferUsages::VERTEX,
                    bytemuck::cast_slice(bake_vertices),
                )
            }),
            indices: gpu.buffer(
                "indices",
                BufferUsages::INDEX,
                bytemuck::cast_slice(indices),
            ),
        };
        if part.vertices.len() <= PIECE && !part.indices.is_empty() {
            return vec![mesh(&part.vertices, bake_vertices, &part.indices)];
        }
        let piece = |indices: &[u32]| {
            let vertices: Vec<Vertex> = indices
                .iter()
                .map(|&index| part.vertices[index as usize])
                .collect();
            let bake_vertices: Vec<BakeVertex> = indices
                .iter()
                .filter_map(|&index| bake_vertices.get(index as usize).copied())
                .collect();
            mesh(
                &vertices,
                &bake_vertices,
                &(0..indices.len() as u32).collect::<Vec<_>>(),
            )
        };
        part.indices.chunks(PIECE).map(piece).collect()
    }

    pub fn draw(&self, pass: &mut wgpu::RenderPass, pipeline: &Pipeline, instances: u32) {
        pass.set_bind_group(1, &self.material, &[]);
        pass.set_vertex_buffer(0, self.vertices.slice(..));
        if let Some(bake_vertices) = &self.bake_vertices {
            pass.set_vertex_buffer(1, bake_vertices.slice(..));
        }
        pass.set_index_buffer(self.indices.slice(..), wgpu::IndexFormat::Uint32);
        pipeline.set(pass);
        pass.draw_indexed(0..(self.indices.size() / 4) as u32, 0, 0..instances);
    }
}
