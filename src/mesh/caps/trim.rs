//! Cuts off the part of the skin that lies in the model or behind it, and tucks the cut edge into the model.

use std::collections::BTreeSet;

use glam::{Vec2, Vec3, Vec4};
use rayon::prelude::*;

use super::balls::Ball;
use super::samples::GRAIN;
use super::sheet::{Sheet, SheetVertex};
use super::terrain::Terrain;
use crate::disjoint_sets::DisjointSets;

/// In cells: how deep the cut edge is pushed into a solid, and how far through a double-sided surface.
const TUCK: [f32; 2] = [0.7, 0.05];
/// In square cells, as seen from above. A piece with less is a crumb, or a scrap of the skin's underside.
const LEAST_AREA: f32 = 16.0;
/// In square snow depths: the largest group of hidden vertices that `keep_islands` restores.
const ISLAND: f32 = 6.0;

pub fn trim(sheet: &mut Sheet, terrain: &Terrain, balls: &[Ball]) {
    // A point inside the snow under a vertex. The vertex is hidden if the model lies between the two.
    let eye = |vertex: &SheetVertex| {
        let ball = &balls[vertex.ball as usize];
        ball.foot + Vec3::Z * (0.6 * (ball.top() - ball.foot.z)).clamp(1.0, 3.0)
    };
    let vertices = sheet.vertices.par_iter().with_min_len(GRAIN / 4);
    let hits: Vec<_> = vertices
        .map(|vertex| terrain.between(eye(vertex), vertex.position))
        .collect();
    let mut is_hidden = Vec::from_iter(hits.iter().map(Option::is_some));
    for _ in 0..2 {
        is_hidden = by_majority(sheet, &is_hidden);
    }
    keep_islands(
        sheet,
        &mut is_hidden,
        ISLAND * terrain.scale * terrain.scale,
    );
    sheet
        .triangles
        .retain(|corners| corners.iter().any(|&it| !is_hidden[it as usize]));
    let (pieces, areas) = sheet.pieces(|normal| normal.z.max(0.0));
    sheet
        .triangles
        .retain(|corners| areas[pieces[corners[0] as usize]] >= LEAST_AREA);

    let border = sheet.border();
    for &[index, _] in &border {
        let vertex = &mut sheet.vertices[index as usize];
        let Some(hit) = hits[index as usize].filter(|_| is_hidden[index as usize]) else {
            continue;
        };
        let entry = eye(vertex).lerp(vertex.position, hit.distance);
        let inwards = terrain.normal(&hit) * if hit.is_front { -1.0 } else { 1.0 };
        let far = terrain.bounds.size().length();
        let exit = terrain.between(entry + 0.01 * inwards, entry + far * inwards);
        let tuck = match exit.filter(|exit| exit.is_front != hit.is_front) {
            Some(exit) => TUCK[0].min(exit.distance * far / 2.0),
            None => TUCK[usize::from(terrain.face(&hit).is_double_sided)],
        };
        vertex.position = entry + tuck * inwards;
        is_hidden[index as usize] = false;
    }
    straighten(sheet, &border);
    sheet.compact();
}

/// Shows again each group of fewer than `limit` hidden vertices that faces up. Such a group lies behind a ridge that the
/// snow has buried, and would leave a hole.
fn keep_islands(sheet: &Sheet, is_hidden: &mut [bool], limit: f32) {
    let mut sets = DisjointSets::new(is_hidden.len());
    for [from, to] in sheet.edges().map(|ends| ends.map(|end| end as usize)) {
        if is_hidden[from] && is_hidden[to] {
            sets.join(from, to);
        }
    }
    let mut sums = vec![Vec2::ZERO; is_hidden.len()];
    for (index, vertex) in sheet.vertices.iter().enumerate() {
        sums[sets.root(index)] += Vec2::new(1.0, vertex.normal.z);
    }
    for (index, is_hidden) in is_hidden.iter_mut().enumerate() {
        let [count, upness] = sums[sets.root(index)].to_array();
        *is_hidden &= count >= limit || upness <= 0.0;
    }
}

/// A majority filter: each vertex takes the flag that most corners of its triangles have.
fn by_majority(sheet: &Sheet, flags: &[bool]) -> Vec<bool> {
    let mut votes = vec![0_i32; flags.len()];
    for triangle in &sheet.triangles {
        let vote: i32 = triangle
            .iter()
            .map(|&it| 2 * i32::from(flags[it as usize]) - 1)
            .sum();
        triangle.iter().for_each(|&it| votes[it as usize] += vote);
    }
    votes.into_iter().map(|votes| votes >= 0).collect()
}

/// Smooths the cut edge. It follows the grid in stair steps, on which the simplifier would waste triangles.
fn straighten(sheet: &mut Sheet, border: &[[u32; 2]]) {
    let mut sums = vec![Vec4::ZERO; sheet.vertices.len()];
    for _ in 0..8 {
        for edge in border {
            let sum: Vec3 = edge
                .iter()
                .map(|&it| sheet.vertices[it as usize].position)
                .sum();
            edge.iter()
                .for_each(|&it| sums[it as usize] += sum.extend(2.0));
        }
        for &end in border.as_flattened() {
            let sum = std::mem::take(&mut sums[end as usize]);
            if sum.w > 0.0 {
                sheet.vertices[end as usize].position = sum.truncate() / sum.w;
            }
        }
    }
    // Also smooth the row of vertices beside the cut, because that row is the visible line where snow meets the model.
    let rings = sheet.rings();
    let on_border = BTreeSet::from_iter(border.iter().map(|&[from, _]| from));
    let beside = on_border.iter().flat_map(|&index| rings.of(index as usize));
    let beside = BTreeSet::from_iter(beside.filter(|index| !on_border.contains(index)));
    for &index in beside {
        let ring = rings.of(index as usize);
        let sum: Vec3 = ring
            .iter()
            .map(|&next| sheet.vertices[next as usize].position)
            .sum();
        sheet.vertices[index as usize].position = sum / ring.len() as f32;
    }
}
