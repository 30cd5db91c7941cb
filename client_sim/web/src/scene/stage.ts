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
    WebGLRenderer,
} from 'three';
import type { Frame, Level } from '../messages';
import { Atmosphere, daylight } from './atmosphere';
import { Characters } from './characters';
import { FIELD_OF_VIEW, Lens } from './lens';
import { buildPlatform, buildScenery } from './level_mesh';
import { cockpit } from './models';
import { Particles } from './particles';
import { Props } from './props';
import type { Quality } from './quality';
import { Streaks } from './streaks';
import { Volumes } from './volumes';

export class Stage {
    readonly lens = new Lens();
    showGhost = false;

    private readonly renderer: WebGLRenderer;
    private readonly scene = new Scene();
    private readonly atmosphere: Atmosphere;
    private readonly characters = new Characters(this.lens);
    private readonly streaks = new Streaks(this.lens);
    private readonly props = new Props(this.lens);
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
    private scenery = new Group();
    private platforms = new Map<number, Group>();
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
        this.scene.add(this.characters, this.streaks, this.props, this.particles, this.volumes, this.ghost);
    }

    setLevel(level: Level): void {
        this.scenery.removeFromParent().traverse((part) => {
            if (part instanceof Mesh) (part as Mesh).geometry.dispose();
        });
        this.scenery = buildScenery(level.scenery);
        this.platforms = new Map(level.platforms.map(({ id, triangles }) => [id, buildPlatform(triangles)]));
        for (const platform of this.platforms.values()) this.scenery.add(platform);
        this.scene.add(this.scenery);
        this.volumes.show(level.volumes);
        this.atmosphere.fit(level.bounds);
    }

    draw(frame: Frame): void {
        const seconds = MathUtils.clamp(frame.time - this.time, 0, 0.25);
        this.time = frame.time;
        this.fitCanvas();
        this.lens.place(frame.camera, seconds);
        for (const body of frame.bodies) {
            this.platforms.get(body.id)?.position.copy(body.position);
            this.platforms.get(body.id)?.quaternion.copy(body.rotation);
        }
        this.ghost.visible = this.showGhost && frame.playing;
        this.ghost.position.copy(frame.stats.serverPosition);
        this.atmosphere.update(seconds, frame.camera.view !== 'behind' && frame.camera.view !== 'free');
        this.characters.update(frame, frame.cut ? 1 : seconds);
        this.props.update(frame);
        this.streaks.update(frame);
        this.particles.update(frame, seconds);

        this.renderer.clear();
        this.renderer.render(this.scene, this.lens);
        if (frame.camera.view !== 'cockpit') return;
        this.cockpit.quaternion.copy(this.cockpitCamera.quaternion.copy(this.lens.quaternion));
        this.renderer.clearDepth();
        this.renderer.render(this.cockpitScene, this.cockpitCamera);
    }

    private fitCanvas(): void {
        const ratio = Math.min(devicePixelRatio, this.quality.pixelRatioMax);
        const [width, height] = [innerWidth, innerHeight].map((size) => Math.ceil(Math.max(size, 1) * ratio));
        if (width !== this.canvas.width || height !== this.canvas.height)
            this.renderer.setSize(width, height, false);
        this.lens.aspect = this.cockpitCamera.aspect = width / height;
        this.cockpitCamera.updateProjectionMatrix();
    }
}
