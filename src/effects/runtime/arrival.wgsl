// Follows the snow's own shader.

fn surface(before: Surface) -> Surface {
    var point = before;
    let covered = own_surface(before);
    point.roughness = 1.0 - covered.mask * 0.5;
    return point;
}
