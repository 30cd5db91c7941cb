// Draws frames.
import {
    CapsuleGeometry,
    MathUtils,
    Mesh,
    MeshBasicMaterial,
    MeshLambertMaterial,
    NeutralToneMapping,
    PerspectiveCamera,
    Scene,
    WebGLRenderer,
} from 'three';
import { Art } from '../art/art';
import { ModelReader } from '../art/model';
import { VolumeKind } from '../core/types';
import type { Frame, Level } from '../messages';
import type { Readings } from '../readings';
import { Atmosphere, daylight } from './atmosphere';
import { Characters } from './characters';
import { Lamps } from './lamps';
import { FIELD_OF_VIEW, isOnFoot, Lens } from './lens';
import { cockpit } from './models';
import { Particles } from './particles';
import { Props } from './props';
import type { Quality } from './quality';
import { Scenery } from './scenery';
import { Streaks } from './streaks';
import { Volumes } from './volumes';

/** Undefined without WebGL 2. Antialiasing is fixed for the life of a canvas, so each quality has its own. */
export function createRenderer({ antialias, shadowSize }: Quality): WebGLRenderer | undefined {
    const canvas = document.createElement('canvas');
    const context = canvas.getContext('webgl2', {
        antialias,
        alpha: false,
        powerPreference: 'high-performance',
    });
    if (!context) return undefined;
    const renderer = new WebGLRenderer({ canvas, context });
    renderer.toneMapping = NeutralToneMapping;
    renderer.shadowMap.enabled = shadowSize > 0;
    renderer.autoClear = false;
    return renderer;
}

export class Stage {
    readonly lens = new Lens();
    readonly art: Art;
    showGhost = false;

    private readonly scene = new Scene();
    private readonly atmosphere = new Atmosphere(this.scene);
    private readonly scenery = new Scenery();
    private readonly lamps = new Lamps();
    private readonly characters: Characters;
    private readonly props: Props;
    private readonly streaks = new Streaks(this.lens);
    private readonly particles = new Particles(this.lens);
    private readonly volumes = new Volumes();
    private readonly ghost = new Mesh(
        new CapsuleGeometry(0.4, 1, 3, 10),
        new MeshBasicMaterial({ color: '#35f0ff', wireframe: true }),
    );
    // One depth buffer cannot span a centimetre to the horizon, so the cockpit has a pass of its own.
    private readonly cockpit = new Mesh(cockpit, new MeshLambertMaterial({ vertexColors: true }));
    private readonly cockpitScene = new Scene().add(this.cockpit, ...daylight());
    private readonly cockpitCamera = new PerspectiveCamera(FIELD_OF_VIEW.cockpit, 1, 0.01, 10);
    private level: Level | undefined;
    private dressedAt: number | undefined;
    private time = 0;

    constructor(
        private readonly holder: HTMLElement,
        private renderer: WebGLRenderer,
        private quality: Quality,
        readings: Readings,
    ) {
        this.art = new Art(new ModelReader(renderer));
        this.characters = new Characters(this.lens, this.art);
        this.props = new Props(this.lens, this.art, readings);
        this.scene.add(
            this.scenery,
            this.lamps,
            this.characters,
            this.streaks,
            this.props,
            this.particles,
            this.volumes,
            this.ghost,
        );
        this.atmosphere.setShadowSize(quality.shadowSize);
        holder.replaceChildren(renderer.domElement);
    }

    setQuality(quality: Quality): void {
        const renderer = createRenderer(quality);
        if (!renderer) return;
        this.holder.replaceChildren(renderer.domElement);
        this.renderer.dispose();
        this.renderer.forceContextLoss();
        Object.assign(this, { renderer, quality });
        this.atmosphere.setShadowSize(quality.shadowSize);
    }

    setLevel(level: Level): void {
        this.level = level;
        this.dressedAt = undefined;
        this.atmosphere.fit(level.bounds);
    }

    draw(frame: Frame): void {
        const seconds = MathUtils.clamp(frame.time - this.time, 0, 0.25);
        this.time = frame.time;
        if (this.level && this.dressedAt !== this.art.revision) this.dress(this.level);
        this.fitCanvas();
        this.lens.place(frame.camera, seconds);
        this.scenery.update(frame);
        this.lamps.update(this.lens.position);
        this.ghost.visible = this.showGhost && frame.playing;
        this.ghost.position.copy(frame.stats.serverPosition);
        this.atmosphere.update(seconds, !isOnFoot(frame.camera) && frame.camera.view !== 'free');
        this.characters.update(frame, frame.cut ? 1 : seconds);
        this.props.update(frame, seconds, this.scenery.art);
        this.streaks.update(frame);
        this.particles.update(frame, seconds);

        this.renderer.clear();
        this.renderer.render(this.scene, this.lens);
        if (frame.camera.view !== 'cockpit') return;
        this.cockpit.quaternion.copy(this.cockpitCamera.quaternion.copy(this.lens.quaternion));
        this.renderer.clearDepth();
        this.renderer.render(this.cockpitScene, this.cockpitCamera);
    }

    private dress(level: Level): void {
        this.dressedAt = this.art.revision;
        this.scenery.show(level, this.art);
        const lights = this.scenery.art?.lights ?? [];
        this.lamps.show(lights);
        this.atmosphere.dress(this.art, lights);
        // An author who has drawn the level has not asked for its triggers and kill zones to glow.
        this.volumes.show(
            level.volumes.filter(
                ({ kind }) =>
                    !this.scenery.art || kind === VolumeKind.Checkpoint || kind === VolumeKind.JumpPad,
            ),
        );
    }

    private fitCanvas(): void {
        const ratio = Math.min(devicePixelRatio, this.quality.pixelRatioMax);
        const [width, height] = [innerWidth, innerHeight].map((size) => Math.ceil(Math.max(size, 1) * ratio));
        const canvas = this.renderer.domElement;
        if (width !== canvas.width || height !== canvas.height) this.renderer.setSize(width, height, false);
        this.lens.aspect = this.cockpitCamera.aspect = width / height;
        this.cockpitCamera.updateProjectionMatrix();
    }
}
