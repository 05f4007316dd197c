// Draws a baked model with WebGL, on one canvas that every model shares.

import { counted } from "./dom.js";
import { readModel } from "./gltf.js";

/** @import { Model, Part } from "./gltf.js" */
/** @import { Look, Pane, Solid } from "./stage.js" */

/** In the order of the vertex shader's locations, with the value of each where a mesh lacks it. */
const ATTRIBUTES = Object.entries({ POSITION: 0, NORMAL: 0, TANGENT: 0, COLOR_0: 1, TEXCOORD_0: 0, TEXCOORD_1: 0 });
/** The camera's distance from a model that has been scaled to a radius of 1. */
const DISTANCE = 4;
/** A source and a result. */
const KEPT_MODELS = 2;

/** @type {Promise<Painter> | undefined} */
let painter;

/**
 * @param {string} name
 * @param {Blob} file
 * @returns {Promise<Solid>}
 */
export async function solidOf(name, file) {
  const text = async (/** @type {string} */ path) => (await fetch(path)).text();
  painter ??= Promise.all(["model.vert", "model.frag"].map(text)).then((shaders) => new Painter(shaders));
  const [ready, model] = await Promise.all([painter, readModel(file)]);
  const centring = centringOf(model);
  const triangles = model.parts.reduce((sum, part) => sum + Math.floor(part.indices.length / 3), 0);
  return {
    caption: `${name}   ${counted(triangles, "triangle")}   drag to turn`,
    render: (look, pane) => ready.paint(model, viewOf(look).multiply(centring), projectionOf(look, pane), pane),
  };
}

/**
 * @param {Model} model
 * @param {(place: number, axis: number) => void} visit Told of each point's x, y and z in turn.
 */
function visitPoints({ parts }, visit) {
  for (const { matrix, attributes } of parts) {
    const [cells, points] = [matrix.toFloat64Array(), attributes.POSITION?.values ?? []];
    for (let at = 0; at < points.length; at += 3) {
      for (let axis = 0; axis < 3; axis += 1) {
        const turned = cells[axis] * points[at] + cells[axis + 4] * points[at + 1] + cells[axis + 8] * points[at + 2];
        visit(turned + cells[axis + 12], axis);
      }
    }
  }
}

/**
 * Puts a model inside a sphere of radius 1.
 * @param {Model} model
 */
function centringOf(model) {
  const [low, high, offset] = [Infinity, -Infinity, 0].map((start) => new Float64Array(3).fill(start));
  visitPoints(model, (place, axis) => {
    low[axis] = Math.min(low[axis], place);
    high[axis] = Math.max(high[axis], place);
  });
  const centre = high.map((end, axis) => (end + low[axis]) / 2);
  let radius = 0;
  visitPoints(model, (place, axis) => {
    offset[axis] = place - centre[axis];
    if (axis === 2) radius = Math.max(radius, Math.hypot(offset[0], offset[1], offset[2]));
  });
  const cells = [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -centre[0], -centre[1], -centre[2], radius];
  return new DOMMatrix(cells.map((cell) => cell / radius));
}

/** @param {Look} look */
function viewOf({ yaw, pitch }) {
  const degrees = 180 / Math.PI;
  return new DOMMatrix()
    .translate(0, 0, -DISTANCE)
    .rotate(pitch * degrees, 0, 0)
    .rotate(0, -yaw * degrees, 0);
}

/**
 * Zoom and pan move the picture, not the camera, so they feel as they do on a sprite.
 * @param {Look} look
 * @param {Pane} pane
 */
function projectionOf({ zoom, x, y }, { width, height }) {
  const [near, far] = [DISTANCE - 1.1, DISTANCE + 1.1];
  const focus = 0.95 * zoom * DISTANCE * Math.min(width, height);
  return [
    [focus / width, 0, 0, 0],
    [0, focus / height, 0, 0],
    [(-2 * x) / width, (2 * y) / height, (far + near) / (near - far), -1],
    [0, 0, (2 * far * near) / (near - far), 0],
  ].flat();
}

/** What one model has on the GPU. */
class Upload {
  /** @type {Map<Uint32Array, WebGLVertexArrayObject>} By the indices, which instances share. */
  #shapes = new Map();
  /** @type {Map<string, WebGLTexture>} */
  #textures = new Map();
  /** @type {WebGLBuffer[]} */
  #buffers = [];
  #gl;

  /** @param {WebGL2RenderingContext} gl */
  constructor(gl) {
    this.#gl = gl;
  }

  /** @param {Part} part */
  bindShape({ attributes, indices }) {
    const gl = this.#gl;
    const known = this.#shapes.get(indices);
    const shape = known ?? gl.createVertexArray();
    gl.bindVertexArray(shape);
    if (known) return;
    this.#shapes.set(indices, shape);
    this.#fill(gl.ELEMENT_ARRAY_BUFFER, indices);
    ATTRIBUTES.forEach(([name], location) => {
      if (!attributes[name]) return;
      this.#fill(gl.ARRAY_BUFFER, attributes[name].values);
      gl.enableVertexAttribArray(location);
      gl.vertexAttribPointer(location, attributes[name].size, gl.FLOAT, false, 0, 0);
    });
  }

  /**
   * @param {number} index
   * @param {import("./gltf.js").Texture} texture
   * @param {boolean} isColor
   */
  bindTexture(index, { image, sampler }, isColor) {
    const gl = this.#gl;
    const known = this.#textures.get(`${index} ${isColor}`);
    const texture = known ?? gl.createTexture();
    gl.bindTexture(gl.TEXTURE_2D, texture);
    if (known) return;
    this.#textures.set(`${index} ${isColor}`, texture);
    gl.texImage2D(gl.TEXTURE_2D, 0, isColor ? gl.SRGB8_ALPHA8 : gl.RGBA8, gl.RGBA, gl.UNSIGNED_BYTE, image);
    gl.generateMipmap(gl.TEXTURE_2D);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, sampler.minFilter ?? gl.LINEAR_MIPMAP_LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, sampler.magFilter ?? gl.LINEAR);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, sampler.wrapS ?? gl.REPEAT);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, sampler.wrapT ?? gl.REPEAT);
  }

  release() {
    this.#shapes.forEach((shape) => this.#gl.deleteVertexArray(shape));
    this.#textures.forEach((texture) => this.#gl.deleteTexture(texture));
    this.#buffers.forEach((buffer) => this.#gl.deleteBuffer(buffer));
  }

  /**
   * @param {number} slot
   * @param {Float32Array | Uint32Array} values
   */
  #fill(slot, values) {
    const buffer = this.#gl.createBuffer();
    this.#buffers.push(buffer);
    this.#gl.bindBuffer(slot, buffer);
    this.#gl.bufferData(slot, values, this.#gl.STATIC_DRAW);
  }
}

class Painter {
  #canvas = document.createElement("canvas");
  /** @type {Map<Model, Upload>} The least recently drawn first. */
  #uploads = new Map();
  #gl;
  #program;

  /** @param {string[]} shaders */
  constructor(shaders) {
    const gl = this.#canvas.getContext("webgl2");
    if (!gl) throw new Error("this browser has no WebGL 2, so it can show a model's maps but not the model");
    this.#gl = gl;
    this.#program = gl.createProgram();
    [gl.VERTEX_SHADER, gl.FRAGMENT_SHADER].forEach((type, index) => {
      const shader = /** @type {WebGLShader} */ (gl.createShader(type));
      gl.shaderSource(shader, shaders[index]);
      gl.compileShader(shader);
      gl.attachShader(this.#program, shader);
    });
    gl.linkProgram(this.#program);
    if (!gl.getProgramParameter(this.#program, gl.LINK_STATUS))
      throw new Error(`${gl.getProgramInfoLog(this.#program)}`);
    gl.useProgram(this.#program);
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
    gl.uniform1iv(this.#uniform("maps"), [0, 1, 2, 3, 4]);
    ATTRIBUTES.forEach(([, absent], location) => gl.vertexAttrib4f(location, absent, absent, absent, 1));
  }

  /**
   * @param {Model} model
   * @param {DOMMatrix} view
   * @param {number[]} projection
   * @param {Pane} pane
   */
  paint(model, view, projection, { width, height }) {
    const gl = this.#gl;
    const upload = this.#uploadOf(model);
    if (this.#canvas.width !== width || this.#canvas.height !== height) Object.assign(this.#canvas, { width, height });
    gl.viewport(0, 0, width, height);
    gl.depthMask(true);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniformMatrix4fv(this.#uniform("projection"), false, projection);
    for (const part of model.parts.toSorted((one, other) => Number(blends(one)) - Number(blends(other)))) {
      gl.uniformMatrix4fv(this.#uniform("modelView"), false, view.multiply(part.matrix).toFloat32Array());
      gl.frontFace(isMirrored(part.matrix) ? gl.CW : gl.CCW);
      this.#useMaterial(part);
      this.#useMaps(part.material, model, upload);
      upload.bindShape(part);
      gl.drawElements(part.mode, part.indices.length, gl.UNSIGNED_INT, 0);
    }
    return this.#canvas;
  }

  /** @param {Model} model */
  #uploadOf(model) {
    const upload = this.#uploads.get(model) ?? new Upload(this.#gl);
    this.#uploads.delete(model);
    this.#uploads.set(model, upload);
    for (const [old, oldUpload] of [...this.#uploads].slice(0, -KEPT_MODELS)) {
      oldUpload.release();
      this.#uploads.delete(old);
    }
    return upload;
  }

  /** @param {Part} part */
  #useMaterial(part) {
    const gl = this.#gl;
    const { pbrMetallicRoughness: surface = {}, extensions = {}, ...material } = part.material;
    const strength = extensions.KHR_materials_emissive_strength?.emissiveStrength ?? 1;
    /** @type {number[]} */
    const emissive = material.emissiveFactor ?? [0, 0, 0];
    gl.uniform4fv(this.#uniform("baseFactor"), surface.baseColorFactor ?? [1, 1, 1, 1]);
    gl.uniform3fv(
      this.#uniform("emissiveFactor"),
      emissive.map((channel) => channel * strength),
    );
    gl.uniform2f(this.#uniform("roughMetal"), surface.roughnessFactor ?? 1, surface.metallicFactor ?? 1);
    gl.uniform1f(this.#uniform("cutoff"), material.alphaMode === "MASK" ? (material.alphaCutoff ?? 0.5) : 0);
    gl.uniform1i(this.#uniform("blends"), Number(blends(part)));
    gl.uniform1i(this.#uniform("unlit"), Number("KHR_materials_unlit" in extensions));
    gl.depthMask(!blends(part));
    gl[material.doubleSided ? "disable" : "enable"](gl.CULL_FACE);
  }

  /**
   * @param {any} material
   * @param {Model} model
   * @param {Upload} upload
   */
  #useMaps({ pbrMetallicRoughness: surface = {}, normalTexture, occlusionTexture, emissiveTexture }, model, upload) {
    const gl = this.#gl;
    const maps = [
      surface.baseColorTexture,
      normalTexture,
      surface.metallicRoughnessTexture,
      occlusionTexture,
      emissiveTexture,
    ];
    const uvSets = maps.map((map, slot) => {
      const texture = model.textures[map?.index];
      if (!texture) return -1;
      gl.activeTexture(gl.TEXTURE0 + slot);
      upload.bindTexture(map.index, texture, map === surface.baseColorTexture || map === emissiveTexture);
      return map.extensions?.KHR_texture_transform?.texCoord ?? map.texCoord ?? 0;
    });
    gl.uniform1iv(this.#uniform("uvSets"), uvSets);
    const transforms = maps.flatMap((map) => uvTransform(map?.extensions?.KHR_texture_transform ?? {}));
    gl.uniformMatrix3fv(this.#uniform("uvTransforms"), false, transforms);
  }

  /** @param {string} name */
  #uniform(name) {
    return this.#gl.getUniformLocation(this.#program, name);
  }
}

/** @param {Part} part */
function blends(part) {
  return part.material.alphaMode === "BLEND";
}

/** @param {DOMMatrix} matrix */
function isMirrored({ m11, m12, m13, m21, m22, m23, m31, m32, m33 }) {
  return m11 * (m22 * m33 - m23 * m32) - m12 * (m21 * m33 - m23 * m31) + m13 * (m21 * m32 - m22 * m31) < 0;
}

/** @param {{ offset?: number[], rotation?: number, scale?: number[] }} transform */
function uvTransform({ offset = [0, 0], rotation = 0, scale: [x, y] = [1, 1] }) {
  const [cos, sin] = [Math.cos(rotation), Math.sin(rotation)];
  return [x * cos, -x * sin, 0, y * sin, y * cos, 0, ...offset, 1];
}
