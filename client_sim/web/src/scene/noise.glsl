float hash(vec2 cell) {
    vec2 mixed = fract(cell * vec2(0.3183, 0.3679) + vec2(0.71, 0.113)) * 50.0;
    return fract(mixed.x * mixed.y * (mixed.x + mixed.y));
}

float noise(vec2 point) {
    vec2 cell = floor(point), share = smoothstep(0.0, 1.0, fract(point));
    return mix(mix(hash(cell), hash(cell + vec2(1, 0)), share.x),
               mix(hash(cell + vec2(0, 1)), hash(cell + 1.0), share.x), share.y);
}
