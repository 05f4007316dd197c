// Follows the snow's own shader, and draws the amount at which snow arrives. An engine plays up to 0.98, and 1 is never.

fn surface(before: Surface) -> Surface {
    var point = before;
    let snow = cover(before, 1.0);
    // The last texels before the border rise evenly through 0.98, so that filtering finds the border between two texels.
    let inner = max(snow.margin - 0.6, 0.0) + 3.0 * smoothstep(0.6, 1.0, snow.rise) * saturate(snow.margin);
    point.roughness = min(max(snow.lateness * 0.98, 0.98 - 0.016 * snow.margin - 0.6 * inner * inner), 1.0);
    return point;
}
