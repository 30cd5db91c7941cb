// Sun, sky and haze.
import {
    Color,
    FogExp2,
    HemisphereLight,
    MathUtils,
    Mesh,
    PlaneGeometry,
    ShaderChunk,
    ShaderMaterial,
    Vector3,
} from 'three';
import type { Scene } from 'three';
import { SunLight } from 'three/addons/lights/SunLight.js';
import type { Level } from '../messages';
import noise from './noise.glsl';
import sky from './sky.glsl';

const SUN = new Vector3(0.36, 0.72, 0.59).normalize();
const HAZE = new Color('#e3dfdc');
const SHADOW_RANGE = 220;
/** The distance at which haze hides 63% of a thing. A pilot must see 5 km. */
const VISIBILITY = { onFoot: 900, inFlight: 7000 };

// Haze that grows steadily gives depth to near streets, and still leaves far mountains in sight.
ShaderChunk.fog_fragment = ShaderChunk.fog_fragment.replace(
    'fogDensity * fogDensity * vFogDepth * vFogDepth',
    'fogDensity * vFogDepth',
);

const BEHIND_EVERYTHING = `
    varying vec3 vDirection;
    void main() {
        vec2 zoom = vec2(projectionMatrix[0][0], projectionMatrix[1][1]);
        vDirection = vec3(position.xy / zoom, -1.0) * mat3(viewMatrix);
        gl_Position = vec4(position.xy, 1.0, 1.0);
    }`;

export function daylight(): [SunLight, HemisphereLight] {
    const sun = new SunLight('#ffe3b8', 2.6);
    sun.position.copy(SUN);
    return [sun, new HemisphereLight('#cfe0ff', '#d9bfa6', 2)];
}

export class Atmosphere {
    private readonly fog = new FogExp2(HAZE, 1 / VISIBILITY.onFoot);
    private readonly sun: SunLight;
    private visibilityOnFoot = VISIBILITY.onFoot;
    private readonly uniforms = {
        sun: { value: SUN },
        haze: { value: HAZE.clone().convertLinearToSRGB() },
        seaLevel: { value: 0 },
        hazeDensity: { value: 0 },
        time: { value: 0 },
    };

    constructor(scene: Scene, shadowSize: number) {
        const material = new ShaderMaterial({
            uniforms: this.uniforms,
            vertexShader: BEHIND_EVERYTHING,
            fragmentShader: noise + sky,

            depthWrite: false,
        });
        const backdrop = new Mesh(new PlaneGeometry(2, 2), material);
        backdrop.frustumCulled = false;
        backdrop.renderOrder = 1; // after the level, which hides most of it
        const lights = daylight();
        this.sun = lights[0];
        this.sun.castShadow = shadowSize > 0;
        this.sun.shadow.mapSize.setScalar(shadowSize);
        this.sun.shadow.camera.far = SHADOW_RANGE;
        this.sun.shadow.normalBias = 250 / Math.max(shadowSize, 1);
        this.sun.shadow.bias = -0.0003;
        scene.add(backdrop, ...lights);
        scene.fog = this.fog;
    }

    fit({ min, max }: Level['bounds']): void {
        this.uniforms.seaLevel.value = min.y - 3;
        const width = Math.max(max.x - min.x, max.z - min.z);
        this.visibilityOnFoot = MathUtils.clamp(width, VISIBILITY.onFoot, VISIBILITY.inFlight);
    }

    update(seconds: number, flying: boolean): void {
        const density = 1 / (flying ? VISIBILITY.inFlight : this.visibilityOnFoot);
        this.fog.density = MathUtils.damp(this.fog.density, density, 2, seconds);
        this.uniforms.hazeDensity.value = this.fog.density;
        this.uniforms.time.value += seconds;
    }
}
