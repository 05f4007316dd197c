//! Closes the small holes that steep facets leave in a cap.

use std::collections::{BTreeMap, BTreeSet};

use glam::Vec3;

use super::balls::Ball;
use super::sheet::{Sheet, SheetVertex};
use crate::disjoint_sets::DisjointSets;
use crate::scene::area_normal;

/// In snow depths: the longest perimeter of a hole that is closed, and how far round a hole the snow is lifted.
const PERIMETER: f32 = 8.0;
const REACH: f32 = 1.3;

/// `scale` is the snow's depth in cells. A hole beside ground that is meant to be bare stays open.
pub fn close(sheet: &mut Sheet, balls: &[Ball], scale: f32) {
    let (border, mut sets) = (sheet.border(), DisjointSets::new(sheet.vertices.len()));
    border
        .iter()
        .for_each(|&[from, to]| sets.join(from as usize, to as usize));
    let mut loops: BTreeMap<usize, Vec<[u32; 2]>> = BTreeMap::new();
    border.iter().for_each(|&edge| {
        loops
            .entry(sets.root(edge[0] as usize))
            .or_default()
            .push(edge)
    });

    let (pieces, _) = sheet.pieces(|_| 0.0);
    let mut longest = vec![0; pieces.len()];
    for edges in loops.values() {
        let piece = pieces[edges[0][0] as usize];
        longest[piece] = edges.len().max(longest[piece]);
    }

    let mut is_pinned = vec![false; sheet.vertices.len()];
    let mut lids = Vec::new();
    for edges in loops.values() {
        let at = |index: u32| sheet.vertices[index as usize];
        let centre = edges
            .iter()
            .map(|&[from, _]| at(from).position)
            .sum::<Vec3>()
            / edges.len() as f32;
        let length: f32 = edges
            .iter()
            .map(|&[from, to]| at(from).position.distance(at(to).position))
            .sum();
        let normal: Vec3 = edges
            .iter()
            .map(|&[from, to]| area_normal([at(to).position, at(from).position, centre]))
            .sum();
        let is_meant = edges
            .iter()
            .any(|&[from, _]| balls[at(from).ball as usize].borders_bare);
        // Two kinds of loop are not holes: a cap's longest, which is its outline, and one whose lid would face down, which
        // is where the cap rests on something else.
        let is_hole = edges.len() < longest[pieces[edges[0][0] as usize]]
            && length < PERIMETER * scale
            && !is_meant;
        match normal
            .try_normalize()
            .filter(|normal| is_hole && normal.z > -0.6)
        {
            Some(normal) => {
                let middle = sheet.vertices.len() as u32;
                sheet.vertices.push(SheetVertex {
                    position: centre,
                    normal,
                    ..at(edges[0][0])
                });
                sheet
                    .triangles
                    .extend(edges.iter().map(|&[from, to]| [to, from, middle]));
                lids.push(middle);
            }
            None => edges
                .iter()
                .for_each(|&[from, _]| is_pinned[from as usize] = true),
        }
    }
    if lids.is_empty() {
        return;
    }
    is_pinned.resize(sheet.vertices.len(), false);
    let rings = sheet.rings();
    for middle in lids {
        let mut near = BTreeSet::from([middle]);
        for _ in 0..=(REACH * scale) as usize {
            let next = Vec::from_iter(near.iter().flat_map(|&index| rings.of(index as usize)));
            near.extend(
                next.into_iter()
                    .filter(|&&index| !is_pinned[index as usize]),
            );
        }
        // Relax the vertices round the lid like a membrane over the pit. They only move outwards.
        let outwards = near
            .iter()
            .map(|&index| sheet.vertices[index as usize].normal)
            .sum::<Vec3>()
            .normalize_or(Vec3::Z);
        for _ in 0..(1.5 * scale * scale) as usize {
            for &index in &near {
                let (ring, own) = (rings.of(index as usize), sheet.vertices[index as usize]);
                let around = || ring.iter().map(|&next| &sheet.vertices[next as usize]);
                let pull =
                    around().map(|it| it.position).sum::<Vec3>() / ring.len() as f32 - own.position;
                let normal = around()
                    .map(|it| it.normal)
                    .sum::<Vec3>()
                    .normalize_or(outwards);
                let vertex = &mut sheet.vertices[index as usize];
                if pull.dot(outwards) > 0.0 {
                    vertex.position += pull;
                }
                vertex.normal = normal;
            }
        }
    }
}
