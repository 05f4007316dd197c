//! The quickest packing, for pictures that are never shipped.

/// The x, y, width and height of each of `sizes`, and the size of the whole. Shelves are filled tallest first, to about a square.
pub fn shelve(sizes: &[[u32; 2]]) -> (Vec<[u32; 4]>, [u32; 2]) {
    let area: u64 = sizes
        .iter()
        .map(|&[width, height]| u64::from(width) * u64::from(height))
        .sum();
    let shelf_width = sizes
        .iter()
        .map(|size| size[0])
        .fold(area.isqrt() as u32, u32::max);
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    order.sort_by_key(|&index| std::cmp::Reverse(sizes[index][1]));
    let mut rects = vec![[0; 4]; sizes.len()];
    let (mut x, mut y, mut extent) = (0, 0, [1, 1]);
    for index in order {
        let [width, height] = sizes[index];
        if x + width > shelf_width {
            (x, y) = (0, extent[1]);
        }
        rects[index] = [x, y, width, height];
        x += width;
        extent = [extent[0].max(x), extent[1].max(y + height)];
    }
    (rects, extent)
}
