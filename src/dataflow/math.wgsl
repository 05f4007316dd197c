// WGSL's built-in functions that are made of simpler ones. Each is named as naga names it.
// A function of scalars also serves each component of a vector, and a function of `vec4f` also serves shorter vectors.

const HALF_PI = 1.57079633;

fn Radians(x: f32) -> f32 { return x * (HALF_PI / 90.0); }
fn Degrees(x: f32) -> f32 { return x * (90.0 / HALF_PI); }
fn Fract(x: f32) -> f32 { return x - floor(x); }
fn InverseSqrt(x: f32) -> f32 { return 1.0 / sqrt(x); }
fn Exp(x: f32) -> f32 { return exp2(x * 1.44269504); }
fn Log(x: f32) -> f32 { return log2(x) * 0.69314718; }
fn Pow(x: f32, y: f32) -> f32 { return exp2(log2(x) * y); }
fn Step(edge: f32, x: f32) -> f32 { return f32(edge <= x); }
fn QuantizeToF16(x: f32) -> f32 { return unpack2x16float(pack2x16float(vec2(x, 0.0))).x; }

fn SmoothStep(low: f32, high: f32, x: f32) -> f32 {
    let t = saturate((x - low) / (high - low));
    return t * t * (3.0 - 2.0 * t);
}

fn Tan(x: f32) -> f32 { return sin(x) / cos(x); }
fn Sinh(x: f32) -> f32 { return (exp(x) - exp(-x)) * 0.5; }
fn Cosh(x: f32) -> f32 { return (exp(x) + exp(-x)) * 0.5; }
fn Tanh(x: f32) -> f32 { return 1.0 - 2.0 / (exp(2.0 * x) + 1.0); }
fn Asinh(x: f32) -> f32 { return sign(x) * log(abs(x) + sqrt(x * x + 1.0)); }
fn Acosh(x: f32) -> f32 { return log(x + sqrt(x * x - 1.0)); }
fn Atanh(x: f32) -> f32 { return 0.5 * log((1.0 + x) / (1.0 - x)); }
fn Atan(x: f32) -> f32 { return atan2(x, 1.0); }
fn Asin(x: f32) -> f32 { return atan2(x, sqrt((1.0 - x) * (1.0 + x))); }
fn Acos(x: f32) -> f32 { return atan2(sqrt((1.0 - x) * (1.0 + x)), x); }

// The polynomial is Abramowitz and Stegun's 4.4.49, for the first eighth of a turn.
fn Atan2(y: f32, x: f32) -> f32 {
    let t = min(abs(x), abs(y)) / max(max(abs(x), abs(y)), 1e-37);
    let s = t * t;
    let high = -0.0752896400 + s * (0.0429096138 + s * (-0.0161657367 + s * 0.0028662257));
    let eighth = t * (1.0 + s * (-0.3333314528 + s * (0.1999355085 + s * (-0.1420889944 + s * (0.1065626393 + s * high)))));
    let quarter = select(eighth, HALF_PI - eighth, abs(y) > abs(x));
    let half_turn = select(quarter, 2.0 * HALF_PI - quarter, x < 0.0);
    return select(half_turn, -half_turn, y < 0.0);
}

fn Ldexp(x: f32, exponent: i32) -> f32 {
    let first = clamp(exponent, -252, 252) >> 1u;
    let second = clamp(exponent, -252, 252) - first;
    return x * bitcast<f32>((first + 127) << 23u) * bitcast<f32>((second + 127) << 23u);
}

fn ModfFract(x: f32) -> f32 { return x - trunc(x); }
fn ModfWhole(x: f32) -> f32 { return trunc(x); }
fn FrexpFract(x: f32) -> f32 { return select(bitcast<f32>((bitcast<u32>(x) & 0x807fffffu) | 0x3f000000u), x, x == 0.0); }
fn FrexpExponent(x: f32) -> i32 { return select(((bitcast<i32>(x) >> 23u) & 255) - 126, 0, x == 0.0); }

fn Length(a: vec4f) -> f32 { return sqrt(dot(a, a)); }
fn Distance(a: vec4f, b: vec4f) -> f32 { return length(a - b); }
fn Normalize(a: vec4f) -> vec4f { return a / length(a); }
fn Cross(a: vec3f, b: vec3f) -> vec3f { return a.yzx * b.zxy - a.zxy * b.yzx; }
fn Reflect(ray: vec4f, normal: vec4f) -> vec4f { return ray - 2.0 * dot(normal, ray) * normal; }
fn FaceForward(a: vec4f, b: vec4f, c: vec4f) -> vec4f { return select(-a, a, dot(b, c) < 0.0); }

fn Refract(ray: vec4f, normal: vec4f, ratio: f32) -> vec4f {
    let cosine = dot(normal, ray);
    let k = 1.0 - ratio * ratio * (1.0 - cosine * cosine);
    return select(ratio * ray - (ratio * cosine + sqrt(k)) * normal, vec4(0.0), k < 0.0);
}

fn Determinant2(m: mat2x2f) -> f32 { return m[0].x * m[1].y - m[1].x * m[0].y; }
fn Determinant3(m: mat3x3f) -> f32 { return dot(m[0], cross(m[1], m[2])); }

fn Determinant4(m: mat4x4f) -> f32 {
    let minors = vec4(
        Determinant3(mat3x3(m[1].yzw, m[2].yzw, m[3].yzw)),
        -Determinant3(mat3x3(m[1].xzw, m[2].xzw, m[3].xzw)),
        Determinant3(mat3x3(m[1].xyw, m[2].xyw, m[3].xyw)),
        -Determinant3(mat3x3(m[1].xyz, m[2].xyz, m[3].xyz)),
    );
    return dot(m[0], minors);
}

// These take signed integers too, as bits. Where the sign matters there is a form whose name ends in `Signed`.
fn CountTrailingZeros(x: u32) -> u32 { return countOneBits(~x & (x - 1u)); }
fn FirstTrailingBit(x: u32) -> u32 { return select(countTrailingZeros(x), 0xffffffffu, x == 0u); }
fn FirstLeadingBit(x: u32) -> u32 { return 31u - countLeadingZeros(x); }
fn FirstLeadingBitSigned(x: i32) -> i32 { return 31 - countLeadingZeros(x ^ (x >> 31u)); }

fn field_mask(offset: u32, count: u32) -> u32 {
    let below = select((1u << count) - 1u, 0xffffffffu, count >= 32u);
    return select(below << offset, 0u, offset >= 32u);
}

fn ExtractBits(x: u32, offset: u32, count: u32) -> u32 { return (x & field_mask(offset, count)) >> offset; }

fn ExtractBitsSigned(x: i32, offset: u32, count: u32) -> i32 {
    let length = countOneBits(field_mask(offset, count));
    return select((x << (32u - length - offset)) >> (32u - length), 0, length == 0u);
}

fn InsertBits(x: u32, bits: u32, offset: u32, count: u32) -> u32 {
    return (x & ~field_mask(offset, count)) | ((bits << offset) & field_mask(offset, count));
}

fn Pack4xU8(v: vec4u) -> u32 { return dot(v & vec4(255u), vec4(1u, 0x100u, 0x10000u, 0x1000000u)); }
fn Pack4xI8(v: vec4i) -> u32 { return Pack4xU8(bitcast<vec4u>(v)); }
fn Pack4xU8Clamp(v: vec4u) -> u32 { return Pack4xU8(min(v, vec4(255u))); }
fn Pack4xI8Clamp(v: vec4i) -> u32 { return Pack4xI8(clamp(v, vec4(-128), vec4(127))); }
fn Pack4x8unorm(v: vec4f) -> u32 { return Pack4xU8(vec4u(0.5 + 255.0 * saturate(v))); }
fn Pack4x8snorm(v: vec4f) -> u32 { return Pack4xI8(vec4i(floor(0.5 + 127.0 * clamp(v, vec4(-1.0), vec4(1.0))))); }
fn pack_halves(v: vec2i) -> u32 { return bitcast<u32>((v.x & 0xffff) | (v.y << 16u)); }
fn Pack2x16unorm(v: vec2f) -> u32 { return pack_halves(vec2i(0.5 + 65535.0 * saturate(v))); }
fn Pack2x16snorm(v: vec2f) -> u32 { return pack_halves(vec2i(floor(0.5 + 32767.0 * clamp(v, vec2(-1.0), vec2(1.0))))); }

fn Unpack4xU8(x: u32) -> vec4u { return (vec4(x) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u); }
fn Unpack4xI8(x: u32) -> vec4i { return (vec4(bitcast<i32>(x)) << vec4(24u, 16u, 8u, 0u)) >> vec4(24u); }
fn Unpack4x8unorm(x: u32) -> vec4f { return vec4f(Unpack4xU8(x)) / 255.0; }
fn Unpack4x8snorm(x: u32) -> vec4f { return max(vec4f(Unpack4xI8(x)) / 127.0, vec4(-1.0)); }
fn Unpack2x16unorm(x: u32) -> vec2f { return vec2f(vec2(x & 0xffffu, x >> 16u)) / 65535.0; }
fn Unpack2x16snorm(x: u32) -> vec2f { return max(vec2f((vec2(bitcast<i32>(x)) << vec2(16u, 0u)) >> vec2(16u)) / 32767.0, vec2(-1.0)); }

fn Dot4U8Packed(a: u32, b: u32) -> u32 { return dot(Unpack4xU8(a), Unpack4xU8(b)); }
fn Dot4I8Packed(a: u32, b: u32) -> i32 { return dot(Unpack4xI8(a), Unpack4xI8(b)); }
