// Ten terms of each of three Taylor series, as the bits of f64s.

const TAYLOR_ATANH = 0u;
const TAYLOR_SINE = 10u;
const TAYLOR_COSINE = 20u;

const TAYLOR_TERMS = array<vec2u, 30>(
    // atanh(s) / s in powers of s^2: 1 / (2k + 1).
    vec2u(0x00000000u, 0x3ff00000u), vec2u(0x55555555u, 0x3fd55555u), vec2u(0x9999999au, 0x3fc99999u),
    vec2u(0x92492492u, 0x3fc24924u), vec2u(0x1c71c71cu, 0x3fbc71c7u), vec2u(0x745d1746u, 0x3fb745d1u),
    vec2u(0x13b13b14u, 0x3fb3b13bu), vec2u(0x11111111u, 0x3fb11111u), vec2u(0x1e1e1e1eu, 0x3fae1e1eu),
    vec2u(0xbca1af28u, 0x3faaf286u),
    // sin(t pi / 4) / t in powers of t^2: (-1)^k (pi / 4)^(2k + 1) / (2k + 1)!.
    vec2u(0x54442d18u, 0x3fe921fbu), vec2u(0xe625be53u, 0xbfb4abbcu), vec2u(0x6775aae2u, 0x3f6466bcu),
    vec2u(0xce62bd86u, 0xbf032d2cu), vec2u(0x487ee782u, 0x3e950783u), vec2u(0xfde8871fu, 0xbe1e3074u),
    vec2u(0x4d018d63u, 0x3d9e8f43u), vec2u(0x9f155744u, 0xbd16fadbu), vec2u(0x2af93359u, 0x3c8aaec3u),
    vec2u(0x211f9547u, 0xbbf8a404u),
    // cos(t pi / 4) in powers of t^2: (-1)^k (pi / 4)^2k / (2k)!.
    vec2u(0x00000000u, 0x3ff00000u), vec2u(0xc9be45deu, 0xbfd3bd3cu), vec2u(0x081b5ac4u, 0x3f903c1fu),
    vec2u(0x7e3cbffau, 0xbf355d3cu), vec2u(0x6891babbu, 0x3ece1f50u), vec2u(0x2a204a8cu, 0xbe5a6d1fu),
    vec2u(0xa3763cc3u, 0x3ddf9d38u), vec2u(0xf44b128fu, 0xbd5b6e24u), vec2u(0xc2f2d7f5u, 0x3cd20c62u),
    vec2u(0x91af8314u, 0xbc42a0c5u),
);
