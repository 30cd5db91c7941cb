// Paints the level. One style of surfaces.ts is defined.
varying vec4 vPanel; // metres across and up the face, then the face's size if it is a rectangle
varying vec3 vPlace; // in the mesh's own frame
flat varying vec3 vFacing;
flat varying float vSeed;

// The share of a pixel that is covered by bands of width `duty`, centred between whole numbers.
float bands(float x, float duty, float pixel) {
    float sharp = clamp((0.5 * duty - abs(fract(x) - 0.5)) / pixel + 0.5, 0.0, 1.0);
    return mix(sharp, duty, smoothstep(0.15, 0.6, pixel));
}

float tiles(vec2 point, vec2 duty, vec2 pixel) {
    return bands(point.x, duty.x, pixel.x) * bands(point.y, duty.y, pixel.y);
}

void paintFacade(vec2 pixel, float seed, inout vec3 color, inout vec3 glow) {
    vec2 size = vPanel.zw / max(floor(vPanel.zw / vec2(2.2 + 1.6 * fract(seed * 7.0), 2.95)), 1.0);
    vec2 grid = vPanel.xy / size, cell = floor(grid);
    float glassy = step(0.6, fract(seed * 23.0));
    vec2 duty = mix(vec2(0.58, 0.52), vec2(0.92, 0.72), glassy);
    float chance = hash(cell + 91.0 * seed + 17.0 * vFacing.xz);
    float far = smoothstep(0.2, 0.7, max(pixel.x / size.x, pixel.y / size.y));
    float lit = mix(step(0.88, chance), 0.12, far);
    if (vPlace.y < 3.2) { // shop fronts
        duty = vec2(0.84, 0.74);
        lit = step(0.35, chance) * 0.8;
    }
    float pane = tiles(grid, duty, pixel / size);
    vec3 mirrored = reflect(normalize(vPlace - cameraPosition), vFacing);
    vec3 sky = mix(vec3(0.03, 0.07, 0.12), vec3(0.2, 0.42, 0.68), smoothstep(-0.5, 0.6, mirrored.y));
    sky += vec3(0.5, 0.4, 0.3) * pow(1.0 - abs(dot(mirrored, vFacing)), 4.0);
    // The lintel shades the top of each pane, which makes it look set in.
    float recess = mix(1.0 - 0.55 * smoothstep(0.25 * duty.y, 0.4 * duty.y, fract(grid.y) - 0.5), 0.85, far);
    glow += pane * recess * mix(sky * mix(0.6 + 0.6 * chance, 0.9, far), vec3(1.0, 0.62, 0.24), lit);
    color *= 1.0 + 0.25 * (tiles(grid, duty + 0.07, pixel / size) - pane);
    color = mix(color, vec3(0.02, 0.035, 0.05), pane);
}

vec3 terrainColor(vec3 grass, float pixel) {
    grass *= 1.0 + 0.35 * (noise(vPlace.xz / 1.5) - 0.5) * (1.0 - smoothstep(0.2, 1.5, pixel));
    float patches = noise(vPlace.xz / 160.0) + 0.5 * noise(vPlace.xz / 23.0), slope = 1.0 - abs(vFacing.y);
    vec3 color = grass * mix(vec3(0.6, 0.75, 0.7), vec3(1.35, 1.1, 0.8), patches / 1.5);
    color = mix(color, vec3(0.27, 0.23, 0.2), smoothstep(0.1, 0.3, slope + vPlace.y / 4000.0));
    return mix(color, vec3(0.9), smoothstep(620.0, 700.0, vPlace.y + 120.0 * patches - 300.0 * slope));
}

// Bold marks, so that a turn can be seen.
vec3 platformColor(vec3 color, float pixel, bool isWall) {
    float reach = length(vPlace.xz), rings = bands(reach / 3.0, 0.6, pixel / 3.0);
    float spokes = bands(atan(vPlace.z, vPlace.x + 1e-6) * 8.0 / PI2, 0.5, pixel / max(reach, 0.01));
    return mix(color, vec3(0.03, 0.22, 0.3), isWall ? rings : rings * spokes);
}

void paintSurface(inout vec3 color, inout vec3 glow) {
    vec2 pixel = fwidth(vPanel.xy) + 1e-5;
    bool isWall = abs(vFacing.y) < 0.5;
#if defined(FACADE)
    paintFacade(pixel, vSeed, color, glow);
#elif defined(PAVING)
    color *= 0.7 + 0.22 * tiles(vPanel.xy / 2.0, vec2(0.97), pixel / 2.0) + 0.1 * noise(vPlace.xz / 5.0);
#elif defined(ASPHALT)
    color *= 0.8 + 0.25 * noise(vPlace.xz / 7.0) + 0.1 * noise(vPlace.xz * 1.3);
#elif defined(FIELD)
    float mown = bands(vPanel.x / 8.0, 0.5, pixel.x / 8.0) + bands(vPanel.y / 8.0, 0.5, pixel.y / 8.0);
    color *= 0.68 + 0.13 * mown + 0.2 * noise(vPlace.xz / 19.0);
#elif defined(TERRAIN)
    color = terrainColor(color, max(pixel.x, pixel.y));
#elif defined(PLATFORM)
    color = platformColor(color, max(pixel.x, pixel.y), isWall);
    glow += 0.15 * color;
#elif defined(UNHOOKABLE)
    glow += bands((vPanel.x + vPanel.y) / 1.6, 0.22, (pixel.x + pixel.y) / 1.6) * vec3(0.85, 0.04, 0.25);
#else
    float joints = tiles(vPanel.xy / 2.0, vec2(0.98), pixel / 2.0);
    color *= vPanel.z > 0.0 ? 0.82 + 0.14 * joints : 0.62 + 0.22 * noise(vPlace.xz + 0.7 * vPlace.y);
#endif
    if (vPanel.z > 0.0) { // a worn edge, and shade at the foot of a wall
        vec2 inset = min(vPanel.xy, vPanel.zw - vPanel.xy), edge = clamp((0.05 - inset) / pixel, 0.0, 1.0);
        color *= 1.0 + 0.25 * max(edge.x, edge.y);
        if (isWall && vPanel.w > 1.5) color *= 0.72 + 0.28 * smoothstep(0.0, 2.5, vPanel.y);
    }
}
