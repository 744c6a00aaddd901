
// Texture and surface objects.

typedef unsigned long long cudaTextureObject_t;
typedef unsigned long long cudaSurfaceObject_t;
enum cudaSurfaceBoundaryMode { cudaBoundaryModeZero, cudaBoundaryModeClamp, cudaBoundaryModeTrap };

namespace __prelude {
// The first channels of a texel, each of which came in a word.
template <class T> PRELUDE_FUNCTION T texel(uint4 w) {
    typedef typename ElementOf<T>::Type E;
    static_assert(sizeof(E) <= 4, "a texture's channel has at most 32 bits");
    E channels[4] = {bits_as<E>(w.x), bits_as<E>(w.y), bits_as<E>(w.z), bits_as<E>(w.w)};
    return bits_as<T>(channels);
}
}

// `at` is the text of the coordinates, which are the operands from %5 on.
#define PRELUDE_FETCH_AS(opcode, at, ...)                                                 \
    asm volatile(opcode " {%0, %1, %2, %3}, [%4, {" at "}];"                              \
                 : "=r"(w.x), "=r"(w.y), "=r"(w.z), "=r"(w.w) : "l"(texture), __VA_ARGS__)
#define PRELUDE_FETCH(opcode, coordinate, ...)                                            \
    {                                                                                     \
        typedef typename __prelude::ElementOf<T>::Type E;                                 \
        uint4 w;                                                                          \
        if (__is_floating_point(E)) PRELUDE_FETCH_AS(opcode ".v4.f32" coordinate, __VA_ARGS__); \
        else if (__is_signed(E)) PRELUDE_FETCH_AS(opcode ".v4.s32" coordinate, __VA_ARGS__);    \
        else PRELUDE_FETCH_AS(opcode ".v4.u32" coordinate, __VA_ARGS__);                  \
        return __prelude::texel<T>(w);                                                    \
    }
#define PRELUDE_TEXTURE(name, ...) template <class T> PRELUDE_FUNCTION T name(cudaTextureObject_t texture, __VA_ARGS__)

PRELUDE_TEXTURE(tex1Dfetch, int x) PRELUDE_FETCH("tex.1d", ".s32", "%5", "r"(x))
PRELUDE_TEXTURE(tex1D, float x) PRELUDE_FETCH("tex.1d", ".f32", "%5", "f"(x))
PRELUDE_TEXTURE(tex2D, float x, float y) PRELUDE_FETCH("tex.2d", ".f32", "%5, %6", "f"(x), "f"(y))
PRELUDE_TEXTURE(tex3D, float x, float y, float z)
PRELUDE_FETCH("tex.3d", ".f32", "%5, %6, %7, %7", "f"(x), "f"(y), "f"(z))
PRELUDE_TEXTURE(tex1DLayered, float x, int layer) PRELUDE_FETCH("tex.a1d", ".f32", "%5, %6", "r"(layer), "f"(x))
PRELUDE_TEXTURE(tex2DLayered, float x, float y, int layer)
PRELUDE_FETCH("tex.a2d", ".f32", "%5, %6, %7, %7", "r"(layer), "f"(x), "f"(y))
PRELUDE_TEXTURE(texCubemap, float x, float y, float z)
PRELUDE_FETCH("tex.cube", ".f32", "%5, %6, %7, %7", "f"(x), "f"(y), "f"(z))
PRELUDE_TEXTURE(texCubemapLayered, float x, float y, float z, int layer)
PRELUDE_FETCH("tex.acube", ".f32", "%5, %6, %7, %8", "r"(layer), "f"(x), "f"(y), "f"(z))
PRELUDE_TEXTURE(tex2Dgather, float x, float y, int channel = 0) {
    if (channel == 1) PRELUDE_FETCH("tld4.g.2d", ".f32", "%5, %6", "f"(x), "f"(y))
    if (channel == 2) PRELUDE_FETCH("tld4.b.2d", ".f32", "%5, %6", "f"(x), "f"(y))
    if (channel == 3) PRELUDE_FETCH("tld4.a.2d", ".f32", "%5, %6", "f"(x), "f"(y))
    PRELUDE_FETCH("tld4.r.2d", ".f32", "%5, %6", "f"(x), "f"(y))
}

// A surface's element is in the first words of w. They are operands %0 to %3, and the surface is %4.
#define PRELUDE_SURFACE_ASM(text) \
    asm volatile(text : "+r"(w.x), "+r"(w.y), "+r"(w.z), "+r"(w.w) : "l"(surface), "r"(x), "r"(y), "r"(z) : "memory");
#define PRELUDE_SURFACE_READ(form, data, at) PRELUDE_SURFACE_ASM("suld.b" form " {" data "}, [%4, {" at "}];")
#define PRELUDE_SURFACE_WRITE(form, data, at) PRELUDE_SURFACE_ASM("sust.b" form " [%4, {" at "}], {" data "};")
#define PRELUDE_SURFACE_SIZES(ACCESS, shape, mode, at)                            \
    {                                                                             \
        if (sizeof(T) == 1) ACCESS(shape ".b8" mode, "%0", at)                    \
        if (sizeof(T) == 2) ACCESS(shape ".b16" mode, "%0", at)                   \
        if (sizeof(T) == 4) ACCESS(shape ".b32" mode, "%0", at)                   \
        if (sizeof(T) == 8) ACCESS(shape ".v2.b32" mode, "%0, %1", at)            \
        if (sizeof(T) == 16) ACCESS(shape ".v4.b32" mode, "%0, %1, %2, %3", at)   \
    }
#define PRELUDE_SURFACE_MODES(ACCESS, shape, at)                                                 \
    static_assert(__prelude::is_one_access<T>, "a surface cannot hold this type");               \
    if (mode == cudaBoundaryModeZero) PRELUDE_SURFACE_SIZES(ACCESS, shape, ".zero", at)          \
    else if (mode == cudaBoundaryModeClamp) PRELUDE_SURFACE_SIZES(ACCESS, shape, ".clamp", at)   \
    else PRELUDE_SURFACE_SIZES(ACCESS, shape, ".trap", at)
// `rest` declares the coordinates that the shape lacks.
#define PRELUDE_SURFACE(name, shape, at, rest, ...)                                              \
    template <class T> PRELUDE_FUNCTION T name##read(                                            \
        cudaSurfaceObject_t surface, __VA_ARGS__, cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) { \
        rest;                                                                                    \
        uint4 w = {};                                                                            \
        PRELUDE_SURFACE_MODES(PRELUDE_SURFACE_READ, shape, at)                                   \
        return __prelude::bits_as<T>(w);                                                         \
    }                                                                                            \
    template <class T> PRELUDE_FUNCTION void name##write(T value,                                \
        cudaSurfaceObject_t surface, __VA_ARGS__, cudaSurfaceBoundaryMode mode = cudaBoundaryModeTrap) { \
        rest;                                                                                    \
        uint4 w = __prelude::bits_as<uint4>(value);                                              \
        PRELUDE_SURFACE_MODES(PRELUDE_SURFACE_WRITE, shape, at)                                  \
    }

PRELUDE_SURFACE(surf1D, ".1d", "%5", int y = 0; int z = 0, int x)
PRELUDE_SURFACE(surf2D, ".2d", "%5, %6", int z = 0, int x, int y)
PRELUDE_SURFACE(surf3D, ".3d", "%5, %6, %7, %7", , int x, int y, int z)
