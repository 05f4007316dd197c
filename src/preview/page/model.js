// A `.glb` on the stage, drawn by three.js.

/** @import * as Three from "three" */
/** @import { Look, Pane, Solid } from "./stage.js" */

const FRAME_MILLISECONDS = 1000 / 30;
const FIELD_OF_VIEW = 30;
/** How many models keep their pictures on the GPU. */
const MOST_RESIDENT = 4;

/** @type {ReturnType<typeof openStudio> | undefined} */
let studio;
let attempts = 0;
/** @type {Set<Three.Object3D>} From the one drawn longest ago. */
const resident = new Set();

/** @type {Promise<typeof import("./three.js")> | undefined} */
let loading;

/** It is large, so it is loaded only when it is first needed. */
export function loadThree() {
  // A browser remembers that a module failed to load, unless its address is new.
  loading ??= import(`./three.js?attempt=${attempts++}`);
  loading.catch(() => (loading = undefined));
  return loading;
}

async function openStudio() {
  const three = await loadThree();
  const renderer = new three.WebGLRenderer({ alpha: true, antialias: true });
  Object.assign(renderer, { toneMapping: three.NeutralToneMapping, autoClear: false });
  const scene = new three.Scene();
  scene.environment = new three.PMREMGenerator(renderer).fromScene(new three.RoomEnvironment(), 0, 0.1, 100, {
    size: 64,
  }).texture;
  scene.environmentIntensity = 0.45;
  const sun = new three.DirectionalLight(0xfff4e5, 1.8);
  sun.position.set(-2, 2, 2.5);
  scene.add(sun);
  return { three, renderer, scene, camera: new three.PerspectiveCamera(FIELD_OF_VIEW) };
}

/**
 * The model at rest, each of its clips as frames, and the model repeated as a grid.
 * @param {string} name
 * @param {Blob} file
 */
export async function openModel(name, file) {
  const opening = (studio ??= openStudio());
  opening.catch(() => (studio = undefined));
  const { three, renderer, scene, camera } = await opening;
  const gltf = await new three.GLTFLoader().parseAsync(await file.arrayBuffer(), "");
  const model = gltf.scene;
  const bounds = new three.Box3();
  model.updateMatrixWorld(true);
  model.traverse((node) => {
    node.frustumCulled = false;
    node.visible &&= node.userData.gltfExtensions?.KHR_node_visibility?.visible !== false;
  });
  model.traverseVisible((node) => void (node instanceof three.Mesh && bounds.expandByObject(node, true)));
  const [center, size] = [bounds.getCenter(new three.Vector3()), bounds.getSize(new three.Vector3())];
  const mixer = new three.AnimationMixer(model);

  /**
   * @param {number[]} offsets Of the copies along x and along z, in the model's sizes.
   * @param {Three.AnimationClip} [clip]
   * @param {number} [seconds]
   * @returns {Solid}
   */
  const solid = (offsets, clip, seconds = 0) => ({
    caption: name,
    duration: FRAME_MILLISECONDS,
    render(look, pane) {
      mixer.stopAllAction();
      if (clip) mixer.clipAction(clip).play();
      mixer.setTime(seconds);
      const radius = Math.hypot(size.x * offsets.length, size.y, size.z * offsets.length) / 2 || 1;
      aim(camera, look, pane, center, radius);
      if (renderer.domElement.width !== pane.width || renderer.domElement.height !== pane.height)
        renderer.setSize(pane.width, pane.height, false);
      renderer.clear();
      scene.add(model);
      for (const [x, z] of offsets.flatMap((x) => offsets.map((z) => [x, z]))) {
        model.position.set(x * size.x, 0, z * size.z);
        renderer.render(scene, camera);
      }
      scene.remove(model);
      keepResident(model, three);
      return renderer.domElement;
    },
  });
  const clips = gltf.animations.map((clip) => {
    const length = Math.max(1, Math.round((clip.duration * 1000) / FRAME_MILLISECONDS));
    return {
      name: clip.name,
      frames: Array.from({ length }, (_, at) => solid([0], clip, (at / length) * clip.duration)),
    };
  });
  return { gltf, rest: solid([0]), clips, grid: solid([-1, 0, 1]) };
}

/**
 * @param {Three.PerspectiveCamera} camera
 * @param {Look} look
 * @param {Pane} pane
 * @param {Three.Vector3} center
 * @param {number} radius
 */
function aim(camera, { yaw, pitch, zoom, x, y }, { width, height }, center, radius) {
  const distance = radius / Math.sin((FIELD_OF_VIEW * Math.PI) / 360);
  camera.position.setFromSphericalCoords(distance, Math.PI / 2 - pitch, yaw).add(center);
  camera.lookAt(center);
  Object.assign(camera, { near: distance / 20, far: distance * 3, zoom: zoom * Math.min(1, width / height) });
  camera.setViewOffset(width, height, -x, -y, width, height);
}

/**
 * three.js frees nothing by itself, and uploads again what is drawn after it was freed.
 * @param {Three.Object3D} model
 * @param {typeof import("./three.js")} three
 */
function keepResident(model, three) {
  resident.delete(model);
  resident.add(model);
  const [oldest] = resident;
  if (resident.size <= MOST_RESIDENT) return;
  resident.delete(oldest);
  oldest.traverse((node) => {
    if (!(node instanceof three.Mesh)) return;
    node.geometry.dispose();
    for (const material of [node.material].flat()) {
      for (const value of Object.values(material)) if (value instanceof three.Texture) value.dispose();
      material.dispose();
    }
  });
}

/**
 * The names of a `.glb`'s clips, as three.js gives them.
 * @param {Blob} file
 * @returns {Promise<string[]>}
 */
export async function clipNames(file) {
  const length = new DataView(await file.slice(12, 16).arrayBuffer()).getUint32(0, true);
  /** @type {{ name?: string }[]} */
  const animations = JSON.parse(await file.slice(20, 20 + length).text()).animations ?? [];
  return animations.map(({ name }, index) => name || `animation_${index}`);
}
