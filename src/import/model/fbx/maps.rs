//! Which of a material's textures glTF has a place for, and how each lies on the surface.

use gltf::json::texture::{CLAMP_TO_EDGE, REPEAT};
use serde_json::{Value, json};
use ufbx::{MaterialMap, Texture};

/// Textures that are each one picture.
#[derive(Default)]
pub struct Maps<'a> {
    pub base_color: Option<&'a Texture>,
    pub opacity: Option<&'a Texture>,
    /// It may turn out to hold heights, as both kinds are put in the slot for bumps.
    pub normal: Option<&'a Texture>,
    pub emissive: Option<&'a Texture>,
    pub occlusion: Option<&'a Texture>,
    pub roughness: Option<&'a Texture>,
    pub glossiness: Option<&'a Texture>,
    pub metalness: Option<&'a Texture>,
}

impl<'a> Maps<'a> {
    pub fn of(material: &'a ufbx::Material) -> Self {
        let (pbr, fbx) = (&material.pbr, &material.fbx);
        let first = |maps: &[&'a MaterialMap]| maps.iter().find_map(|map| picture_of(map));
        // In a Phong material ufbx gives the map of the highlight's exponent as roughness, which it is only from Blender.
        let has_roughness = material.features.pbr.enabled
            || material.shader_type == ufbx::ShaderType::BlenderPhong
            || ufbx::find_prop_texture(material, "Pr").is_some();
        Self {
            base_color: first(&[&pbr.base_color, &fbx.diffuse_color]),
            opacity: first(&[
                &pbr.opacity,
                &fbx.transparency_color,
                &fbx.transparency_factor,
            ]),
            normal: first(&[&pbr.normal_map, &fbx.normal_map, &fbx.bump]),
            emissive: first(&[&pbr.emission_color]),
            occlusion: first(&[&pbr.ambient_occlusion]),
            roughness: first(&[&pbr.roughness]).filter(|_| has_roughness),
            glossiness: first(&[&pbr.glossiness]),
            metalness: first(&[&pbr.metalness]),
        }
    }

    /// All but the base colour map.
    pub fn others(&self) -> impl Iterator<Item = &'a Texture> + use<'a> {
        let all = [
            self.opacity,
            self.normal,
            self.emissive,
            self.occlusion,
            self.roughness,
            self.glossiness,
            self.metalness,
        ];
        all.into_iter().flatten()
    }
}

/// Of a layered texture or a network of them, the first picture.
fn picture_of(map: &MaterialMap) -> Option<&Texture> {
    let texture = map.texture.as_deref().filter(|_| map.texture_enabled)?;
    let has_picture = |file: &&Texture| !written_path(file).is_empty() || embedded(file).is_some();
    (&texture.file_textures).into_iter().find(has_picture)
}

pub fn written_path(texture: &Texture) -> &str {
    match texture.relative_filename.is_empty() {
        true => &texture.absolute_filename,
        false => &texture.relative_filename,
    }
    .trim_matches('"')
}

pub fn embedded(texture: &Texture) -> Option<&[u8]> {
    (texture.content.size > 0).then(|| &*texture.content)
}

pub fn sampler(texture: &Texture) -> Value {
    let option = ufbx::find_prop(&texture.element.props, "clamp");
    let is_clamped = option.is_some_and(|option| option.value_str == "on");
    let [across, down] = [texture.wrap_u, texture.wrap_v].map(|mode| match mode {
        ufbx::WrapMode::Repeat if !is_clamped => REPEAT,
        _ => CLAMP_TO_EDGE,
    });
    json!({ "wrapS": across, "wrapT": down })
}

/// Its `KHR_texture_transform`, if it needs one. An `.mtl` has the options `-s` and `-o`.
pub fn transform(texture: &Texture) -> Option<Value> {
    let option = |name, own: ufbx::Vec3| match ufbx::find_prop(&texture.element.props, name) {
        Some(option) => [option.value_vec4.x, option.value_vec4.y],
        None => [own.x, own.y],
    };
    let own = &texture.uv_transform;
    let [x, y] = option("o", own.translation);
    let scale = option("s", own.scale).map(|factor| if factor == 0.0 { 1.0 } else { factor });
    let rotation = 2.0 * own.rotation.z.atan2(own.rotation.w);
    // glTF counts V from the top, so its transform turns about another corner.
    let (sine, cosine) = rotation.sin_cos();
    let offset = [x - scale[1] * sine, 1.0 - y - scale[1] * cosine];
    (offset != [0.0; 2] || scale != [1.0; 2] || rotation != 0.0)
        .then(|| json!({ "offset": offset, "rotation": rotation, "scale": scale }))
}
