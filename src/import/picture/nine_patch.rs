//! Android's and libGDX's `.9.png`, whose outermost pixels are marks and not art.

use crate::diagnostic::{Diagnostic, Result};
use crate::pixels::{Borders, Frame, RgbaImage, crop};

/// Takes the marks off. Those on the top and left give the nine-slice, and the others the padding of its content.
pub fn take_marks(frame: &mut Frame) -> Result<()> {
    let [width, height] = frame.size();
    if width < 3 || height < 3 {
        return Err(not_marked("it is too small to have a border of marks"));
    }
    let row = |y| marks(&frame.image, (1..width - 1).map(move |x| (x, y)));
    let column = |x| marks(&frame.image, (1..height - 1).map(move |y| (x, y)));
    let stretch = borders(row(0)?, column(0)?);
    let (across, down) = (row(height - 1)?, column(width - 1)?);
    // Along a side that has no marks for it, the content lies over the part that stretches.
    frame.padding = across.or(down).map(|_| {
        borders(
            across.or(Some([stretch.left, stretch.right])),
            down.or(Some([stretch.top, stretch.bottom])),
        )
    });
    frame.nine_slice = Some(stretch);
    for image in std::iter::once(&mut frame.image).chain(frame.maps.values_mut()) {
        *image = crop(image, [1, 1], [width - 2, height - 2]);
    }
    Ok(())
}

fn borders(across: Option<[u32; 2]>, down: Option<[u32; 2]>) -> Borders {
    let ([left, right], [top, bottom]) = (across.unwrap_or_default(), down.unwrap_or_default());
    Borders {
        left,
        top,
        right,
        bottom,
    }
}

/// The pixels before and after the first run of black on one side. Engines stretch only one run.
fn marks(image: &RgbaImage, side: impl Iterator<Item = (u32, u32)>) -> Result<Option<[u32; 2]>> {
    let is_mark = |(x, y)| match image[(x, y)].0 {
        [0, 0, 0, 255] => Ok(true),
        // Android also allows a white border, and marks optical bounds in red.
        [_, _, _, 0] | [255, 255, 255, 255] | [255, 0, 0, 255] => Ok(false),
        _ => Err(not_marked(&format!(
            "the pixel at {x}, {y} of its border is neither clear nor solid black"
        ))),
    };
    let side: Vec<bool> = side.map(is_mark).collect::<Result<_>>()?;
    Ok(side.iter().position(|&is_mark| is_mark).map(|before| {
        let length = side[before..].iter().take_while(|&&mark| mark).count();
        [before as u32, (side.len() - before - length) as u32]
    }))
}

fn not_marked(cause: &str) -> Diagnostic {
    Diagnostic::new(format!("it is named as a nine-patch, but {cause}"))
        .hint("mend its marks, or take `.9` out of its name and set `borders`")
}
