// Sun, sky and haze: the usual ones, but for what the game or its level says.
import {
    Color,
    DataTexture,
    DirectionalLight,
    EquirectangularReflectionMapping,
    FogExp2,
    HemisphereLight,
    LinearFilter,
    MathUtils,
    Mesh,
    PlaneGeometry,
    SRGBColorSpace,
    ShaderChunk,
    ShaderMaterial,
    Texture,
    Vector3,
} from 'three';
import type { Light, Scene } from 'three';
import { SunLight } from 'three/addons/lights/SunLight.js';
import type { Art } from '../art/art';
import type { Looks } from '../art/manifest';
import type { Level } from '../messages';
import { brightnessScale } from './lamps';
import noise from './noise.glsl';
import sky from './sky.glsl';

const SUN = {
    toward: new Vector3(0.36, 0.72, 0.59).normalize(),
    color: new Color('#ffe3b8'),
    intensity: 2.6,
};
const SHADE = { sky: new Color('#cfe0ff'), ground: new Color('#d9bfa6'), intensity: 2 };
const SKY = { top: new Color('#2b66d1'), middle: new Color('#80b8ed'), haze: new Color('#e3dfdc') };
const REFLECTION = { width: 64, height: 32, intensity: 0.35 };
const SHADOW_RANGE = 220;
/** The distance at which haze hides 63% of a thing. A pilot must see 5 km. */
const VISIBILITY = { onFoot: 900, inFlight: 7000 };

// Haze that grows steadily gives depth to near streets, and still leaves far mountains in sight.
ShaderChunk.fog_fragment = ShaderChunk.fog_fragment.replace(
    'fogDensity * fogDensity * vFogDepth * vFogDepth',
    'fogDensity * vFogDepth',
);

// A two-sided face may be seen from behind its normal, and would then be pushed into its own shadow.
ShaderChunk.shadowmap_pars_fragment = ShaderChunk.shadowmap_pars_fragment.replace(
    '+ vSunShadowWorldNormal *',
    '+ faceforward(vSunShadowWorldNormal, vSunShadowWorldPosition.xyz - cameraPosition, vSunShadowWorldNormal) *',
);

const BEHIND_EVERYTHING = `
    varying vec3 vDirection;
    void main() {
        vec2 zoom = vec2(projectionMatrix[0][0], projectionMatrix[1][1]);
        vDirection = vec3(position.xy / zoom, -1.0) * mat3(viewMatrix);
        gl_Position = vec4(position.xy, 1.0, 1.0);
    }`;

export function daylight(): [SunLight, HemisphereLight] {
    const sun = new SunLight(SUN.color, SUN.intensity);
    sun.position.copy(SUN.toward);
    return [sun, new HemisphereLight(SHADE.sky, SHADE.ground, SHADE.intensity)];
}

/** The sky as a picture, for shiny things to reflect. */
function gradient(ground: Color, horizon: Color, top: Color): Texture {
    const { width, height } = REFLECTION;
    const pixels = new Uint8Array(4 * width * height);
    for (let i = 0; i < width * height; i++) {
        const up = (2 * Math.floor(i / width)) / (height - 1) - 1;
        const { r, g, b } = horizon
            .clone()
            .lerp(up > 0 ? top : ground, Math.sqrt(Math.abs(up)))
            .convertLinearToSRGB();
        pixels.set([255 * r, 255 * g, 255 * b, 255], 4 * i);
    }
    const how = {
        mapping: EquirectangularReflectionMapping,
        colorSpace: SRGBColorSpace,
        magFilter: LinearFilter,
        needsUpdate: true,
    };
    return Object.assign(new DataTexture(pixels, width, height), how);
}

/** Mostly white, as a whole sky's light is. */
function paled(color: Color): Color {
    return color.clone().lerp(new Color('white'), 0.55);
}

export class Atmosphere {
    private readonly fog = new FogExp2(SKY.haze, 1 / VISIBILITY.onFoot);
    private readonly sun: SunLight;
    private readonly shade: HemisphereLight;
    private readonly backdrop: Mesh;
    private visibilityOnFoot = VISIBILITY.onFoot;
    private visibilityDeclared: number | undefined;
    private reflection: { colors: string; texture: Texture } | undefined;
    private readonly uniforms = {
        sun: { value: new Vector3() },
        haze: { value: new Color() },
        middle: { value: new Color() },
        top: { value: new Color() },
        ground: { value: new Color() },
        hasGround: { value: false },
        hasClouds: { value: true },
        seaLevel: { value: 0 },
        hazeDensity: { value: 0 },
        time: { value: 0 },
    };

    constructor(private readonly scene: Scene) {
        const material = new ShaderMaterial({
            uniforms: this.uniforms,
            vertexShader: BEHIND_EVERYTHING,
            fragmentShader: noise + sky,
            depthWrite: false,
        });
        this.backdrop = new Mesh(new PlaneGeometry(2, 2), material);
        this.backdrop.frustumCulled = false;
        this.backdrop.renderOrder = 1; // after the level, which hides most of it
        [this.sun, this.shade] = daylight();
        this.sun.shadow.camera.far = SHADOW_RANGE;
        this.sun.shadow.bias = -0.0003;
        scene.add(this.backdrop, this.sun, this.shade);
        scene.fog = this.fog;
    }

    /** For a new renderer. 0 is none. */
    setShadowSize(size: number): void {
        this.sun.castShadow = size > 0;
        this.sun.shadow.map = null;
        this.sun.shadow.mapSize.setScalar(size);
        this.sun.shadow.normalBias = 250 / Math.max(size, 1);
    }

    fit({ min, max }: Level['bounds']): void {
        this.uniforms.seaLevel.value = min.y - 3;
        const width = Math.max(max.x - min.x, max.z - min.z);
        this.visibilityOnFoot = MathUtils.clamp(width, VISIBILITY.onFoot, VISIBILITY.inFlight);
    }

    dress(art: Art, levelLights: Light[]): void {
        const { looks } = art;
        const { uniforms } = this;
        const [top, horizon, ground] = ['top', 'horizon', 'ground'].map((part) => looks.color(`sky.${part}`));
        const haze = horizon ?? looks.color('fog.color') ?? SKY.haze;
        const middle = top ? haze.clone().lerp(top, 0.65) : SKY.middle;
        // The shader works in colours as they are displayed.
        uniforms.haze.value.copyLinearToSRGB(haze);
        uniforms.middle.value.copyLinearToSRGB(middle);
        uniforms.top.value.copyLinearToSRGB(top ?? SKY.top);
        uniforms.ground.value.copyLinearToSRGB(ground ?? haze);
        uniforms.hasGround.value = ground !== undefined;
        uniforms.hasClouds.value = top === undefined;
        this.scene.background = art.get('sky.image', Texture) ?? null;
        this.backdrop.visible = !this.scene.background;
        this.fog.color.copy(looks.color('fog.color') ?? haze);
        this.visibilityDeclared = looks.number('fog.distance');

        const light = Math.max(looks.number('sky.light') ?? 1, 0);
        this.shade.color.copy(top ? paled(middle) : SHADE.sky);
        this.shade.groundColor.copy(ground ? paled(ground).multiplyScalar(0.7) : SHADE.ground);
        this.shade.intensity = SHADE.intensity * light;
        this.placeSun(looks, levelLights);
        const surroundings = this.surroundings(ground ?? SHADE.ground, haze, middle);
        for (const model of art.models) model.reflect(surroundings, REFLECTION.intensity * light);
    }

    update(seconds: number, flying: boolean): void {
        const usual = flying ? VISIBILITY.inFlight : this.visibilityOnFoot;
        const density = 1 / Math.max(this.visibilityDeclared ?? usual, 1);
        this.fog.density = MathUtils.damp(this.fog.density, density, 2, seconds);
        this.uniforms.hazeDensity.value = this.fog.density;
        this.uniforms.time.value += seconds;
    }

    private surroundings(...colors: [Color, Color, Color]): Texture {
        if (this.reflection?.colors !== JSON.stringify(colors)) {
            this.reflection?.texture.dispose();
            this.reflection = { colors: JSON.stringify(colors), texture: gradient(...colors) };
        }
        return this.reflection.texture;
    }

    private placeSun(looks: Looks, levelLights: Light[]): void {
        const own = levelLights.find((light) => light instanceof DirectionalLight);
        const toward = own ? new Vector3(0, 0, 1).transformDirection(own.matrixWorld) : SUN.toward;
        const angle = (key: string, usual: number) =>
            MathUtils.degToRad(looks.number(key) ?? MathUtils.radToDeg(usual));
        const [yaw, pitch] = [
            angle('sun.yaw', Math.atan2(-toward.x, -toward.z)),
            angle('sun.pitch', Math.asin(toward.y)),
        ];
        this.sun.position.setFromSphericalCoords(1, Math.PI / 2 - pitch, yaw + Math.PI);
        this.uniforms.sun.value.copy(this.sun.position);
        this.sun.color.copy(looks.color('sun.color') ?? own?.color ?? SUN.color);
        const declared = looks.number('sun.light');
        const usual = own
            ? Math.min(own.intensity * brightnessScale(levelLights), 2 * SUN.intensity)
            : SUN.intensity;
        this.sun.intensity = declared === undefined ? usual : Math.max(declared, 0) * SUN.intensity;
    }
}
