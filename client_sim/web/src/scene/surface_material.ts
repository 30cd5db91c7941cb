import { DoubleSide, MeshLambertMaterial } from 'three';
import noise from './noise.glsl';
import surface from './surface.glsl';

const VARYINGS = `
    attribute vec4 panel;
    attribute vec2 finish;
    varying vec4 vPanel;
    varying vec3 vPlace;
    flat varying vec3 vFacing;
    flat varying vec2 vFinish;`;

/** three.js lights and shadows it, and surface.glsl paints it. */
export function surfaceMaterial(): MeshLambertMaterial {
    const material = new MeshLambertMaterial({ vertexColors: true, side: DoubleSide });
    material.onBeforeCompile = (shader) => {
        shader.vertexShader = shader.vertexShader.replace(
            'void main() {',
            `${VARYINGS}\n$& vPanel = panel; vPlace = position; vFacing = normal; vFinish = finish;`,
        );
        shader.fragmentShader = shader.fragmentShader
            .replace('void main() {', `${noise}\n${surface}\n$&`)
            .replace(
                '#include <emissivemap_fragment>',
                'paintSurface(diffuseColor.rgb, totalEmissiveRadiance);',
            );
    };
    return material;
}
