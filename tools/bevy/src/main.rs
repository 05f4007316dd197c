//! Loads baked files with Bevy's real loaders, and checks what its renderer would otherwise panic on.
//! It is compiled together with the project's `heroes.rs` and the code of docs/engines.md. See `run` beside it.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};

use bevy_app::{App, TaskPoolPlugin};
use bevy_asset::{Asset, AssetApp, AssetPlugin, AssetServer, Assets, Handle};
use bevy_gltf::{Gltf, GltfMaterial, GltfPlugin};
use bevy_image::{
    CompressedImageFormatSupport, CompressedImageFormats, Image, ImageLoader, ImageLoaderSettings,
    ImagePlugin, ImageSampler, TextureAtlasLayout,
};
use bevy_math::URect;
use serde_json::Value;
use tracing_subscriber::filter::LevelFilter;

const PROJECT: &str = env!("BEVY_PROJECT");
static HAS_WARNED: AtomicBool = AtomicBool::new(false);

include!(concat!(env!("BEVY_PROJECT"), "/src/snippet.rs"));

fn main() {
    let warn = || {
        HAS_WARNED.store(true, Ordering::Relaxed);
        std::io::stderr()
    };
    let log = tracing_subscriber::fmt().with_max_level(LevelFilter::WARN);
    log.with_writer(warn).init();

    let mut game = Game::new();
    for atlas in json("job.json")["atlases"].as_array().unwrap() {
        game.check_atlas(atlas);
    }
    for model in ["own/m0", "own/m1", "kit/m0", "kit/m1"] {
        game.check_model(model);
    }
    game.check_constants();
    assert!(!HAS_WARNED.load(Ordering::Relaxed), "Bevy warned");
}

fn json(path: &str) -> Value {
    serde_json::from_slice(&fs::read(format!("{PROJECT}/{path}")).unwrap()).unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

struct Game {
    app: App,
    assets: AssetServer,
}

impl Game {
    fn new() -> Self {
        let formats = CompressedImageFormats::all();
        let mut app = App::new();
        app.insert_resource(CompressedImageFormatSupport(formats));
        app.add_plugins((
            TaskPoolPlugin::default(),
            AssetPlugin {
                file_path: PROJECT.into(),
                ..AssetPlugin::default()
            },
            bevy_world_serialization::WorldSerializationPlugin,
            bevy_mesh::MeshPlugin,
            ImagePlugin::default(),
            GltfPlugin::default(),
        ));
        app.register_asset_loader(ImageLoader::new(formats));
        app.finish();
        app.cleanup();
        let assets = app.world().resource::<AssetServer>().clone();
        Self { app, assets }
    }

    fn get<T: Asset>(&mut self, handle: &Handle<T>) -> &T {
        while !self.assets.is_loaded_with_dependencies(handle) {
            let state = self.assets.recursive_dependency_load_state(handle);
            assert!(!state.is_failed(), "{state:?}");
            self.app.update();
        }
        let loaded = self.app.world().resource::<Assets<T>>();
        loaded.get(handle).unwrap()
    }

    /// Checks what wgpu demands of a texture, and gives its size and its number of levels.
    fn check_image(&mut self, handle: &Handle<Image>, is_color: bool) -> ([u32; 2], u32) {
        let (image, name) = (self.get(handle), handle.path());
        let (format, [width, height]) = (image.texture_descriptor.format, image.size().into());
        let (side, _) = format.block_dimensions();
        assert_eq!((width % side, height % side), (0, 0), "{name:?}");
        assert_eq!(format.is_srgb(), is_color, "{name:?}");
        let levels = image.texture_descriptor.mip_level_count;
        let blocks = |length: u32, level: u32| (length >> level).max(1).div_ceil(side);
        let count = (0..levels).map(|level| blocks(width, level) * blocks(height, level));
        let bytes = count.sum::<u32>() * format.block_copy_size(None).unwrap();
        assert_eq!(
            image.data.as_ref().unwrap().len(),
            bytes as usize,
            "{name:?}"
        );
        ([width, height], levels)
    }

    fn check_atlas(&mut self, atlas: &Value) {
        let folder = text(&atlas["folder"]);
        let first = json(&format!("{folder}/{}.json", text(&atlas["stem"])));
        let others = first["meta"]["related_multi_packs"].as_array().unwrap();
        let others = others
            .iter()
            .map(|file| json(&format!("{folder}/{}", text(file))));
        for page in others.chain([first.clone()]) {
            let meta = &page["meta"];
            let color = self
                .assets
                .load(format!("{folder}/{}", text(&meta["image"])));
            let ([width, height], levels) = self.check_image(&color, true);
            assert!(meta["size"]["w"] == width && meta["size"]["h"] == height);
            assert_eq!(atlas["mips"], levels > 1, "{folder}");
            if atlas["normals"] == true {
                let path = format!("{folder}/{}", text(&meta["normalMap"]));
                self.check_image(&load_data_map(&self.assets, path), false);
            }
        }
    }

    fn check_model(&mut self, name: &str) {
        let model: Handle<Gltf> = self.assets.load(format!("output/{name}.glb"));
        let material = self.get(&model).materials[0].clone();
        let material: &GltfMaterial = self.get(&material);
        let maps = [
            (material.base_color_texture.clone(), true),
            (material.normal_map_texture.clone(), false),
            (material.metallic_roughness_texture.clone(), false),
        ];
        for (map, is_color) in maps {
            self.check_image(&map.unwrap(), is_color);
        }
    }

    /// Each frame is 30 x 20 at (2, 4) on a canvas of 40 x 40, whose pivot is the middle of the lower edge.
    fn check_constants(&mut self) {
        let run = heroes::animations::RUN;
        assert_eq!(run.frames, [heroes::frames::RUN_1, heroes::frames::RUN_2]);
        assert!(run.repeats && run.frames[0].seconds == 0.1);
        assert_eq!(heroes::frames::_9_U5263_S.name, "9 \u{5263}'s");

        let data = json("output/heroes/heroes.json");
        for frame in heroes::FRAMES {
            let page = &heroes::PAGES[frame.page];
            let (image, layout) = load_page(&self.assets, "assets/heroes", page);
            assert_eq!(self.check_image(&image, true).0, layout.size.to_array());
            let (rect, wanted) = (layout.textures[frame.index], &data["frames"][frame.name]);
            assert!(wanted["frame"]["x"] == rect.min.x && wanted["frame"]["y"] == rect.min.y);
            assert_eq!(
                (rect.size().to_array(), frame.anchor),
                ([30, 20], [0.1, -1.3])
            );
            assert_eq!(page.maps, [("normal", "heroes_normal.png")]);
        }
    }
}
