//! The parts of Godot's text resources.

use crate::export::sprites::formats::json::compact;
use crate::pixels::Filter;

/// Godot reads the same escapes as JSON.
pub fn quoted(text: &str) -> String {
    compact(&text)
}

pub fn header(kind: &str) -> String {
    format!("[gd_resource type=\"{kind}\" format=3]\n\n")
}

/// `path` is relative to the resource.
pub fn external_texture(path: &str, id: &str) -> String {
    let path = quoted(path);
    format!("[ext_resource type=\"Texture2D\" path={path} id=\"{id}\"]\n")
}

/// A picture with what only a `CanvasTexture` can hold: a normal map, a runtime map and a filter.
pub struct Canvas {
    /// The files, relative to the resource.
    pub color: String,
    pub normal: Option<String>,
    pub runtime: Option<String>,
    pub filter: Filter,
    pub has_mips: bool,
}

impl Canvas {
    /// Whether the bare picture would be drawn otherwise. If not, the bare picture is better, since shaders and
    /// 3D nodes cannot use a `CanvasTexture`.
    pub fn is_needed(&self) -> bool {
        self.normal.is_some()
            || self.runtime.is_some()
            || self.filter == Filter::Nearest
            || self.has_mips
    }

    /// Declares the pictures as `page_<number>`, `normal_<number>` and `runtime_<number>`.
    pub fn externals(&self, number: usize) -> String {
        let pictures = [
            ("page", Some(&self.color)),
            ("normal", self.normal.as_ref()),
            ("runtime", self.runtime.as_ref()),
        ];
        let declare = |(id, path): (_, Option<&String>)| {
            Some(external_texture(path?, &format!("{id}_{number}")))
        };
        pictures.into_iter().filter_map(declare).collect()
    }

    fn properties(&self, number: usize) -> String {
        let mut text = format!("diffuse_texture = ExtResource(\"page_{number}\")\n");
        if self.normal.is_some() {
            text += &format!("normal_texture = ExtResource(\"normal_{number}\")\n");
        }
        if self.runtime.is_some() {
            // The one other texture that a shader is given with each frame. Black keeps it from adding highlights.
            text += &format!(
                "specular_texture = ExtResource(\"runtime_{number}\")\nspecular_color = Color(0, 0, 0, 1)\n"
            );
        }
        // `CanvasItem.TextureFilter`: nearest and linear, and then the same with mips.
        let filter = 1 + u8::from(self.filter == Filter::Smooth) + 2 * u8::from(self.has_mips);
        text + &format!("texture_filter = {filter}\n")
    }

    /// The `CanvasTexture` as part of another resource, if it is needed.
    pub fn sub_resource(&self, number: usize) -> Option<String> {
        self.is_needed().then(|| {
            let properties = self.properties(number);
            format!("\n[sub_resource type=\"CanvasTexture\" id=\"canvas_{number}\"]\n{properties}")
        })
    }

    /// How that other resource refers to the texture.
    pub fn reference(&self, number: usize) -> String {
        match self.is_needed() {
            true => format!("SubResource(\"canvas_{number}\")"),
            false => format!("ExtResource(\"page_{number}\")"),
        }
    }

    /// The `CanvasTexture` as a file of its own.
    pub fn resource(&self) -> String {
        let (externals, properties) = (self.externals(0), self.properties(0));
        header("CanvasTexture") + &externals + "\n[resource]\n" + &properties
    }
}
