// A `.glb` as fxbake writes it, with plain buffers and embedded pictures, into parts to draw.

/**
 * @typedef {object} Part
 * @property {DOMMatrix} matrix
 * @property {number} mode
 * @property {Uint32Array} indices
 * @property {Record<string, { size: number, values: Float32Array }>} attributes By glTF's names.
 * @property {any} material As glTF has it.
 * @typedef {{ image: ImageBitmap, sampler: any }} Texture
 * @typedef {{ parts: Part[], textures: (Texture | null)[] }} Model
 */

/** @type {Record<string, number>} */
const SIZES = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4, MAT4: 16 };

/** @type {Record<number, [getter: "getInt8" | "getUint8" | "getInt16" | "getUint16" | "getUint32" | "getFloat32", bytes: number, one: number]>} */
const COMPONENTS = {
  5120: ["getInt8", 1, 127],
  5121: ["getUint8", 1, 255],
  5122: ["getInt16", 2, 32767],
  5123: ["getUint16", 2, 65535],
  5125: ["getUint32", 4, 1],
  5126: ["getFloat32", 4, 1],
};

/**
 * @param {Blob} file
 * @returns {Promise<Model>}
 */
export async function readModel(file) {
  const bytes = await file.arrayBuffer();
  const jsonLength = new DataView(bytes).getUint32(12, true);
  const json = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 20, jsonLength)));
  const reader = new Reader(json, bytes, 28 + jsonLength);
  return { parts: reader.parts(), textures: await reader.textures() };
}

class Reader {
  #json;
  #bytes;
  #binaryStart;

  /**
   * @param {any} json
   * @param {ArrayBuffer} bytes
   * @param {number} binaryStart
   */
  constructor(json, bytes, binaryStart) {
    this.#json = json;
    this.#bytes = bytes;
    this.#binaryStart = binaryStart;
  }

  /** @returns {Part[]} */
  parts() {
    const { nodes = [], meshes, materials, scenes, scene = 0 } = this.#json;
    const worlds = worldMatrices(nodes, scenes?.[scene]?.nodes);
    return [...worlds].flatMap(([index, world]) => {
      const node = nodes[index];
      /** @type {any[]} */
      const primitives = meshes?.[node.mesh]?.primitives ?? [];
      const matrices = this.#placements(node, world, worlds);
      return primitives.flatMap((primitive) => {
        const shape = { ...this.#geometry(primitive), material: materials?.[primitive.material] ?? {} };
        return matrices.map((matrix) => ({ ...shape, matrix }));
      });
    });
  }

  /** A picture that the browser cannot decode is left out. */
  textures() {
    /** @type {{ images?: any[], textures?: any[], samplers?: any[] }} */
    const { images = [], textures = [], samplers = [] } = this.#json;
    const decode = async (/** @type {any} */ image) =>
      createImageBitmap(new Blob([this.#view(image.bufferView)]), {
        premultiplyAlpha: "none",
        colorSpaceConversion: "none",
      });
    const decoded = images.map((image) => decode(image).catch(() => null));
    return Promise.all(
      textures.map(async (texture) => {
        const image = await decoded[texture.source ?? texture.extensions?.EXT_texture_webp?.source];
        return image ? { image, sampler: samplers[texture.sampler] ?? {} } : null;
      }),
    );
  }

  /**
   * Where a node's mesh is drawn. A skinned one keeps its bind pose, and follows its first joint.
   * @param {any} node
   * @param {DOMMatrix} world
   * @param {Map<number, DOMMatrix>} worlds
   */
  #placements(node, world, worlds) {
    const skin = this.#json.skins?.[node.skin];
    if (skin?.inverseBindMatrices !== undefined) {
      const unbind = new DOMMatrix([...this.#values(skin.inverseBindMatrices, Float32Array).slice(0, 16)]);
      return [(worlds.get(skin.joints[0]) ?? world).multiply(unbind)];
    }
    /** @type {[string, number][]} */
    const columns = Object.entries(node.extensions?.EXT_mesh_gpu_instancing?.attributes ?? {});
    if (!columns.length) return [world];
    const tables = columns.map(([name, accessor]) => ({ name: name.toLowerCase(), ...this.#attribute(accessor) }));
    return Array.from({ length: tables[0].values.length / tables[0].size }, (_, row) => {
      const cells = tables.map(({ name, size, values }) => [name, values.slice(row * size, (row + 1) * size)]);
      return world.multiply(localMatrix(Object.fromEntries(cells)));
    });
  }

  /** @param {any} primitive */
  #geometry({ attributes, indices, mode = 4 }) {
    const named = Object.entries(attributes).map(([name, accessor]) => [name, this.#attribute(accessor)]);
    const count = this.#json.accessors[attributes.POSITION]?.count ?? 0;
    return {
      mode,
      attributes: Object.fromEntries(named),
      indices:
        indices === undefined ? new Uint32Array(count).map((_, index) => index) : this.#values(indices, Uint32Array),
    };
  }

  /** @param {number} accessor */
  #attribute(accessor) {
    return { size: SIZES[this.#json.accessors[accessor].type], values: this.#values(accessor, Float32Array) };
  }

  /**
   * @template {Float32Array | Uint32Array} Values
   * @param {number} accessor
   * @param {new (length: number) => Values} Type
   */
  #values(accessor, Type) {
    const { bufferView, byteOffset = 0, componentType, count, normalized, type } = this.#json.accessors[accessor];
    const [getter, bytes, one] = COMPONENTS[componentType];
    const size = SIZES[type];
    const values = new Type(count * size);
    if (bufferView === undefined) return values;
    const view = this.#view(bufferView);
    const stride = this.#json.bufferViews[bufferView].byteStride ?? size * bytes;
    for (let index = 0; index < values.length; index += 1) {
      const value = view[getter](byteOffset + Math.floor(index / size) * stride + (index % size) * bytes, true);
      values[index] = normalized ? value / one : value;
    }
    return values;
  }

  /** @param {number} index */
  #view(index) {
    const { byteOffset = 0, byteLength } = this.#json.bufferViews[index];
    return new DataView(this.#bytes, this.#binaryStart + byteOffset, byteLength);
  }
}

/**
 * @param {any[]} nodes
 * @param {number[] | undefined} roots
 */
function worldMatrices(nodes, roots) {
  const children = new Set(nodes.flatMap((node) => node.children ?? []));
  roots ??= [...nodes.keys()].filter((index) => !children.has(index));
  const worlds = new Map(roots.map((index) => [index, localMatrix(nodes[index])]));
  // A map's loop also visits what is added on the way.
  for (const [index, world] of worlds) {
    for (const child of nodes[index].children ?? []) worlds.set(child, world.multiply(localMatrix(nodes[child])));
  }
  return worlds;
}

/** @param {Record<string, number[] | undefined>} node */
function localMatrix({ matrix, translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] }) {
  if (matrix) return new DOMMatrix(matrix);
  const [x, y, z, w] = rotation;
  const axes = [
    [1 - 2 * (y * y + z * z), 2 * (x * y + z * w), 2 * (x * z - y * w), 0],
    [2 * (x * y - z * w), 1 - 2 * (x * x + z * z), 2 * (y * z + x * w), 0],
    [2 * (x * z + y * w), 2 * (y * z - x * w), 1 - 2 * (x * x + y * y), 0],
  ];
  return new DOMMatrix([...axes.flatMap((axis, index) => axis.map((cell) => cell * scale[index])), ...translation, 1]);
}
