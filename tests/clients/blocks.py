"""Block formats through programs that share no code with fxbake.

usage: blocks.py decode FILE OUT.png    the first level of a .bc7.dds or an .astc.ktx2
       blocks.py ispc IN.png OUT.png    what Intel's BC7 encoder makes of a picture
"""

import struct
import sys
from pathlib import Path

import ispc_texcomp
import texture2ddecoder
from PIL import Image

ASTC_BLOCKS = {157: 4, 161: 5, 165: 6, 171: 8}


def decode(path):
    data = Path(path).read_bytes()
    if data.startswith(b"DDS "):
        height, width = struct.unpack_from("<2I", data, 12)
        return (width, height), texture2ddecoder.decode_bc7(data[148:], width, height)
    vulkan_format, _, width, height = struct.unpack_from("<4I", data, 12)
    start, length = struct.unpack_from("<2Q", data, 80)
    side = ASTC_BLOCKS[(vulkan_format - 1) | 1]
    blocks = data[start : start + length]
    return (width, height), texture2ddecoder.decode_astc(blocks, width, height, side, side)


def ispc(path):
    image = Image.open(path).convert("RGBA")
    surface = ispc_texcomp.RGBASurface(image.tobytes(), *image.size, image.width * 4)
    settings = ispc_texcomp.BC7EncSettings.from_profile("alpha_basic")
    blocks = ispc_texcomp.compress_blocks_bc7(surface, settings)
    return image.size, texture2ddecoder.decode_bc7(blocks, *image.size)


command, source, result = sys.argv[1:]
size, pixels = {"decode": decode, "ispc": ispc}[command](source)
Image.frombytes("RGBA", size, pixels, "raw", "BGRA").save(result)
