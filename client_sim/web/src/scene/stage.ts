// Draws frames.
import {
    CapsuleGeometry,
    Group,
    MathUtils,
    Mesh,
    MeshBasicMaterial,
    MeshLambertMaterial,
    NeutralToneMapping,
    PerspectiveCamera,
    Scene,
    Vector3,
    WebGLRenderer,
} from 'three';
import type { Vec3 } from '../core/types';
import type { Frame, Level } from '../messages';
import { Atmosphere, daylight } from './atmosphere';
import { Characters } from './characters';
import { buildPlatform, buildScenery } from './level_mesh';
import { cockpit } from './models';
import { Particles } from './particles';
import { Props } from './props';
import type { Quality } from './quality';
import { Streaks } from './streaks';
import { surfaceMaterial } from './surface_material';

const FAR = 30000;
const FIELD_OF_VIEW = { still: 66, rushing: 86, cockpit: 70 };

export class Stage {
    showGhost = false;

    private readonly renderer: WebGLRenderer;
    private readonly scene = new Scene();
    private readonly camera = new PerspectiveCamera(FIELD_OF_VIEW.still, 1, 0.2, FAR);
    private readonly atmosphere: Atmosphere;
    private readonly material = surfaceMaterial();
    private readonly characters = new Characters(this.camera.position);
    private readonly streaks = new Streaks(this.camera.position);
    private readonly props = new Props();
    private readonly particles = new Particles();
    private readonly ghost = new Mesh(
        new CapsuleGeometry(0.4, 1, 3, 10),
        new MeshBasicMaterial({ color: '#35f0ff', wireframe: true }),
    );
    // One depth buffer cannot span a centimetre to the horizon, so the cockpit has a pass of its own.
    private readonly cockpit = new Mesh(cockpit, new MeshLambertMaterial({ vertexColors: true }));
    private readonly cockpitScene = new Scene().add(this.cockpit, ...daylight());
    private readonly cockpitCamera = new PerspectiveCamera(FIELD_OF_VIEW.cockpit, 1, 0.01, 10);
    private scenery = new Group();
    private platforms = new Map<number, Mesh>();
    private time = 0;

    constructor(
        private readonly canvas: HTMLCanvasElement,
        context: WebGL2RenderingContext,
        private readonly quality: Quality,
    ) {
        this.renderer = new WebGLRenderer({ canvas, context });
        this.renderer.toneMapping = NeutralToneMapping;
        this.renderer.shadowMap.enabled = quality.shadowSize > 0;
        this.renderer.autoClear = false;
        this.atmosphere = new Atmosphere(this.scene, quality.shadowSize);
        this.scene.add(this.characters, this.streaks, this.props, this.particles, this.ghost);
    }

    setLevel(level: Level): void {
        this.scenery.removeFromParent().traverse((part) => {
            if (part instanceof Mesh) (part as Mesh).geometry.dispose();
        });
        this.scenery = buildScenery(level.scenery, this.material);
        this.platforms = new Map(
            level.platforms.map(({ id, triangles }) => [id, buildPlatform(triangles, this.material)]),
        );
        for (const platform of this.platforms.values()) this.scenery.add(platform);
        this.scene.add(this.scenery);
        this.atmosphere.fit(level.bounds);
    }

    draw(frame: Frame): void {
        const seconds = MathUtils.clamp(frame.time - this.time, 0, 0.25);
        this.time = frame.time;
        this.fitCanvas();
        this.placeCamera(frame, seconds);
        for (const body of frame.bodies) {
            this.platforms.get(body.id)?.position.copy(body.position);
            this.platforms.get(body.id)?.quaternion.copy(body.rotation);
        }
        this.ghost.visible = this.showGhost && frame.playing;
        this.ghost.position.copy(frame.stats.serverPosition);
        this.atmosphere.update(seconds, frame.camera.view !== 'behind' && frame.camera.view !== 'free');
        this.characters.update(frame, seconds);
        this.props.update(frame);
        this.streaks.update(frame);
        this.particles.update(frame, seconds);

        this.renderer.clear();
        this.renderer.render(this.scene, this.camera);
        if (frame.camera.view !== 'cockpit') return;
        this.cockpit.quaternion.copy(this.cockpitCamera.quaternion.copy(this.camera.quaternion));
        this.renderer.clearDepth();
        this.renderer.render(this.cockpitScene, this.cockpitCamera);
    }

    /** In CSS pixels, or undefined for a point that is out of view. */
    project(point: Vec3): { x: number; y: number } | undefined {
        const { x, y, z } = new Vector3().copy(point).project(this.camera);
        if (Math.max(Math.abs(x), Math.abs(y), Math.abs(z)) > 1) return undefined;
        return { x: ((1 + x) * innerWidth) / 2, y: ((1 - y) * innerHeight) / 2 };
    }

    private fitCanvas(): void {
        const ratio = Math.min(devicePixelRatio, this.quality.pixelRatioMax);
        const [width, height] = [innerWidth, innerHeight].map((size) => Math.ceil(Math.max(size, 1) * ratio));
        if (width !== this.canvas.width || height !== this.canvas.height)
            this.renderer.setSize(width, height, false);
        this.camera.aspect = this.cockpitCamera.aspect = width / height;
        this.cockpitCamera.updateProjectionMatrix();
    }

    private placeCamera({ camera: { position, rotation, velocity, view } }: Frame, seconds: number): void {
        const rush = MathUtils.smoothstep(
            new Vector3().copy(velocity).length(),
            8,
            view === 'behind' ? 45 : 220,
        );
        const wanted = MathUtils.lerp(FIELD_OF_VIEW.still, FIELD_OF_VIEW.rushing, rush);
        this.camera.fov =
            view === 'cockpit' ? FIELD_OF_VIEW.cockpit : MathUtils.damp(this.camera.fov, wanted, 4, seconds);
        this.camera.near = view === 'behind' ? 0.2 : 0.8;
        this.camera.position.copy(position);
        this.camera.quaternion.copy(rotation);
        this.camera.updateProjectionMatrix();
    }
}
