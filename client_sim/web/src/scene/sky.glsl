// The sky, and a sea under the level. Colours are as displayed, so that the horizon meets the fog exactly.
uniform vec3 sun, haze, middle, top, ground;
uniform bool hasGround, hasClouds;
uniform float seaLevel, hazeDensity, time;
varying vec3 vDirection;

vec3 sky(vec3 direction) {
    vec3 color = mix(haze, middle, smoothstep(0.0, 0.22, direction.y));
    color = mix(color, top, smoothstep(0.1, 0.9, direction.y));
    float toSun = max(dot(direction, sun), 0.0);
    color += vec3(0.5, 0.33, 0.1) * pow(toSun, 12.0) * smoothstep(0.0, 0.2, direction.y);
    return color + vec3(1.0, 0.9, 0.7) * (smoothstep(0.9992, 0.9996, toSun) + 0.4 * pow(toSun, 300.0));
}

vec3 clouded(vec3 color, vec3 direction) {
    vec2 point = 1.7 * direction.xz / (direction.y + 0.12) + time * 0.012;
    float broad = noise(point), cover = 0.56 * broad + 0.29 * noise(point * 2.3) + 0.15 * noise(point * 5.7);
    vec3 cloud = mix(vec3(1.0, 0.97, 0.92), vec3(0.8, 0.82, 0.9), smoothstep(0.62, 0.95, cover));
    return mix(color, cloud, 0.92 * smoothstep(0.54, 0.7, cover) * smoothstep(0.0, 0.15, direction.y));
}

vec3 sea(vec3 direction) {
    float range = max(cameraPosition.y - seaLevel, 1.0) / max(-direction.y, 1e-4);
    vec2 point = (cameraPosition + direction * range).xz;
    float swell = noise(point / 90.0) + (noise(point / vec2(9, 4) + time * 0.4) - 0.5) * exp(-range / 500.0);
    vec3 water = mix(vec3(0.07, 0.36, 0.52), vec3(0.14, 0.5, 0.63), swell);
    water += vec3(1.0, 0.8, 0.5) * swell * pow(max(dot(direction * vec3(1, -1, 1), sun), 0.0), 60.0);
    return mix(haze, water, exp(-range * hazeDensity));
}

void main() {
    vec3 direction = normalize(vDirection);
    vec3 color;
    if (direction.y > 0.0) color = hasClouds ? clouded(sky(direction), direction) : sky(direction);
    else color = hasGround ? mix(haze, ground, smoothstep(0.0, 0.5, -direction.y)) : sea(direction);
    gl_FragColor = vec4(color, 1.0);
}
