// Every model is made here from simple shapes. -Z is forward. White parts take their owner's colour.
import {
    BoxGeometry,
    BufferAttribute,
    CapsuleGeometry,
    CircleGeometry,
    Color,
    ConeGeometry,
    CylinderGeometry,
    ExtrudeGeometry,
    Shape,
    SphereGeometry,
    TorusGeometry,
    Vector2,
} from 'three';
import type { BufferGeometry, Material } from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';

const DARK = '#3a4258';
const QUARTER = Math.PI / 2;

/** Makes it glow a little in its own colours, so that it stands out in a shaded street. */
export function vivid(material: Material): Material {
    material.onBeforeCompile = (shader) => {
        shader.fragmentShader = shader.fragmentShader.replace(
            '#include <emissivemap_fragment>',
            'totalEmissiveRadiance += 0.25 * diffuseColor.rgb;',
        );
    };
    return material;
}

type Part = [shape: BufferGeometry, color: string, x?: number, y?: number, z?: number];

function model(...parts: Part[]): BufferGeometry {
    return mergeGeometries(
        parts.map(([shape, name, x = 0, y = 0, z = 0]) => {
            const part = (shape.index ? shape.toNonIndexed() : shape)
                .translate(x, y, z)
                .deleteAttribute('uv');
            const colors = new BufferAttribute(new Float32Array(3 * part.attributes.position.count), 3);
            const { r, g, b } = new Color(name);
            for (let i = 0; i < colors.count; i++) colors.setXYZ(i, r, g, b);
            return part.setAttribute('color', colors);
        }),
    );
}

const box = (x: number, y: number, z: number) => new BoxGeometry(x, y, z);
const limb = (radius: number, length: number) => new CapsuleGeometry(radius, length, 2, 6);
const ball = (radius: number) => new SphereGeometry(radius, 10, 6);
const tube = (front: number, back: number, length: number) =>
    new CylinderGeometry(back, front, length, 10).rotateX(QUARTER);
const bothSides = (part: (side: number) => Part) => [part(-1), part(1)];

/** A flat plate from its outline, given as x and z in turn. */
function plate(thickness: number, ...outline: number[]): BufferGeometry {
    const points = outline.flatMap((x, i) => (i % 2 ? [] : [new Vector2(x, outline[i + 1])]));
    const shape = new ExtrudeGeometry(new Shape(points), { depth: thickness, bevelEnabled: false });
    return shape.rotateX(QUARTER).translate(0, thickness / 2, 0);
}

/** Limbs hang down from their joint. The rest is about the capsule's centre. */
export const character = {
    suit: model(
        [limb(0.2, 0.3).scale(1.15, 1, 0.85), 'white', 0, 0.26, 0],
        [box(0.4, 0.09, 0.33), DARK, 0, 0.02, 0],
        [box(0.06, 0.1, 0.36), 'white', 0, 0.86, 0.02],
    ),
    gear: model(
        [ball(0.2), '#f5f2ea', 0, 0.71, 0],
        [ball(0.16).scale(1.05, 0.62, 1), '#10243d', 0, 0.72, -0.08],
        [box(0.3, 0.34, 0.15), DARK, 0, 0.33, 0.2],
        [tube(0.11, 0.11, 0.08), '#f5f2ea', 0, 0.34, 0.3],
        [tube(0.05, 0.05, 0.1), '#ffc43d', 0, 0.34, 0.31],
    ),
    arm: model([limb(0.07, 0.42), 'white', 0, -0.24, 0], [ball(0.09), DARK, 0, -0.54, 0]),
    thigh: model([limb(0.1, 0.28), '#59607a', 0, -0.2, 0]),
    shin: model([limb(0.085, 0.26), DARK, 0, -0.2, 0], [box(0.17, 0.13, 0.3), 'white', 0, -0.4, -0.05]),
};

/** A disc under a player's feet, which fades from its middle. */
export const shade = new CircleGeometry(0.65, 12).rotateX(-QUARTER).translate(0, -0.87, 0);
shade.setAttribute(
    'color',
    new BufferAttribute(new Float32Array(4 * shade.attributes.position.count), 4).setW(0, 0.6),
);

/** 8 m wide, 2 m tall and 9 m long. */
export const aircraft = {
    hull: model(
        [new ConeGeometry(0.52, 2.4, 10).rotateX(-QUARTER), '#eef0f2', 0, 0, -3.3],
        [tube(0.52, 0.7, 3), '#eef0f2', 0, 0, -0.6],
        [tube(0.7, 0.52, 3), '#eef0f2', 0, 0, 2.4],
        [tube(0.5, 0.4, 0.6), DARK, 0, 0, 4.2],
        [ball(0.42).scale(1, 1, 3), '#16375c', 0, 0.42, -1.4],
        ...bothSides((side) => [plate(0.12, 0, -1.8, 3.2 * side, 1.3, 3.2 * side, 2.3, 0, 2.3), '#d5dae1']),
        ...bothSides((side) => [tube(0.26, 0.32, 2.4), '#59607a', 0.78 * side, -0.22, 0.5]),
    ),
    livery: model(
        ...bothSides((side) => [
            plate(0.14, 3.2 * side, 1.3, 4 * side, 2, 4 * side, 2.6, 3.2 * side, 2.3),
            'white',
        ]),
        ...bothSides((side) => [plate(0.1, 0, 2.7, 2 * side, 4, 2 * side, 4.5, 0, 4.1), 'white']),
        ...bothSides((side) => [
            plate(0.1, 0, 2, 1.2, 3.5, 1.2, 4.1, 0, 3.7).rotateZ(QUARTER - 0.35 * side),
            'white',
            0.4 * side,
            0.2,
            0,
        ]),
        [tube(0.55, 0.58, 0.4), 'white', 0, 0, -1.95],
    ),
    wheels: model(
        ...[
            [0, -2.6],
            [-1.3, 1.4],
            [1.3, 1.4],
        ].flatMap(([x, z]): Part[] => [
            [box(0.08, 0.8, 0.08), '#59607a', x, -0.45, z],
            [tube(0.22, 0.22, 0.18).rotateY(QUARTER), DARK, x, -0.86, z],
        ]),
    ),
};

/** About the pilot's eye. */
export const cockpit = model(
    [ball(0.5).scale(1.25, 0.3, 0.4), '#59627a', 0, -0.38, -0.62],
    [new TorusGeometry(0.66, 0.018, 5, 24, Math.PI).scale(1, 1.15, 1), '#59627a', 0, -0.4, -0.58],
    [new ConeGeometry(0.4, 2.2, 10).rotateX(-QUARTER), '#eef0f2', 0, -0.72, -1.9],
    ...bothSides((side) => [box(0.08, 0.1, 1), '#6b7590', 0.64 * side, -0.38, -0.2]),
    ...bothSides((side) => [box(0.14, 0.07, 0.01), '#55e6b5', 0.2 * side, -0.295, -0.44]),
);

/** A cube of side 1. */
export const crate = model(
    [box(0.94, 0.94, 0.94), '#c98d4b'],
    ...[-0.44, 0.44].flatMap((a) =>
        [-0.44, 0.44].flatMap((b): Part[] => [
            [box(0.998, 0.12, 0.12), '#7d4f28', 0, a, b],
            [box(0.122, 0.999, 0.122), '#7d4f28', a, 0, b],
            [box(0.12, 0.12, 0.998), '#7d4f28', a, b, 0],
        ]),
    ),
    [box(1.15, 0.12, 0.98).rotateZ(Math.PI / 4), '#96612f'],
    [box(0.98, 0.12, 1.15).rotateX(Math.PI / 4), '#96612f'],
);

export const boomerangBlade = model(
    [plate(0.05, -0.08, 0, 0.08, 0, 0.14, -0.36, 0, -0.4), 'white'],
    [plate(0.05, 0.14, -0.36, 0.06, -0.56, -0.06, -0.54, 0, -0.4), '#777777'],
);
