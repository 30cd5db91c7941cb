import { DoubleSide, FrontSide, MeshLambertMaterial } from 'three';
import noise from './noise.glsl';
import surface from './surface.glsl';
import type { Style } from './surfaces';

const VARYINGS = `
    attribute vec4 panel;
    attribute float seed;
    varying vec4 vPanel;
    varying vec3 vPlace;
    flat varying vec3 vFacing;
    flat varying float vSeed;`;

const materials = new Map<string, MeshLambertMaterial>();

/** three.js lights and shadows it, and surface.glsl paints it. The inside of a solid is never drawn. */
export function surfaceMaterial(style: Style, solid: boolean): MeshLambertMaterial {
    const known = materials.get(`${style} ${solid}`);
    if (known) return known;
    const side = solid ? FrontSide : DoubleSide;
    const material = new MeshLambertMaterial({ vertexColors: true, side, shadowSide: side });
    material.defines = { [style]: '' };
    material.onBeforeCompile = (shader) => {
        shader.vertexShader = shader.vertexShader.replace(
            'void main() {',
            `${VARYINGS}\n$& vPanel = panel; vPlace = position; vFacing = normal; vSeed = seed;`,
        );
        shader.fragmentShader = shader.fragmentShader
            .replace('void main() {', `${noise}\n${surface}\n$&`)
            .replace(
                '#include <emissivemap_fragment>',
                'paintSurface(diffuseColor.rgb, totalEmissiveRadiance);',
            );
    };
    materials.set(`${style} ${solid}`, material);
    return material;
}
