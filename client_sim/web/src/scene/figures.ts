// Copies of a game's models, each standing for one body for as long as that is drawn.
import { AnimationMixer, Group, Light, LoopOnce, LoopRepeat, SkinnedMesh } from 'three';
import type { AnimationAction, AnimationClip, Color, Material, Mesh, Object3D } from 'three';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import { meshesIn, type Model } from '../art/model';

const FADE_SECONDS = 0.15;
const TEAM_MATERIAL = /^team/i;

export function disposeSkeletons(root: Object3D): void {
    for (const mesh of meshesIn(root)) if (mesh instanceof SkinnedMesh) mesh.skeleton.dispose();
}

export class Figure extends Group {
    private readonly mixer: AnimationMixer;
    private readonly painted: [Mesh, Material][];
    private current: AnimationAction | undefined;
    private busySeconds = 0;

    constructor(
        readonly model: Model,
        readonly content = model.copy(),
    ) {
        super();
        this.add(content);
        this.mixer = new AnimationMixer(content);
        const meshes = meshesIn(content);
        this.painted = meshes
            .filter(({ material }) => TEAM_MATERIAL.test(material.name))
            .map((mesh) => [mesh, mesh.material]);
        // Its bounds are those of its pose at rest.
        for (const mesh of meshes) mesh.frustumCulled = !(mesh instanceof SkinnedMesh);
        // Each new light would have every shader compiled again.
        content.traverse((part) => (part.visible &&= !(part instanceof Light)));
    }

    tint(color: Color): void {
        for (const [mesh, material] of this.painted) mesh.material = this.model.tinted(material, color);
    }

    /** Once any clip that plays only once has ended. */
    loop(clip: AnimationClip | undefined, seconds: number, pace = 1): void {
        this.busySeconds -= seconds;
        const action = clip && this.mixer.clipAction(clip);
        if (this.busySeconds <= 0 && action !== this.current)
            this.change(action?.setLoop(LoopRepeat, Infinity));
        if (action === this.current) action?.setEffectiveTimeScale(pace);
        this.mixer.update(seconds);
    }

    playOnce(clip: AnimationClip): void {
        const action = this.mixer.clipAction(clip).setLoop(LoopOnce, 1).setEffectiveTimeScale(1);
        action.clampWhenFinished = true;
        this.busySeconds = clip.duration;
        this.change(action);
    }

    private change(action: AnimationAction | undefined): void {
        this.current?.fadeOut(FADE_SECONDS);
        action
            ?.reset()
            .fadeIn(this.current ? FADE_SECONDS : 0)
            .play();
        this.current = action;
    }
}

/** Listed afresh each frame, as a batch is. */
export class Figures extends Group {
    private readonly figures = new Map<number, { figure: Figure; source: object }>();
    private readonly listed = new Set<number>();

    /** `part` is a piece of the level that is to be drawn in place of the whole model. */
    take(id: number, model: Model, part?: Object3D): Figure {
        const source = part ?? model;
        this.listed.add(id);
        const known = this.figures.get(id);
        if (known?.source === source) return known.figure;
        this.drop(id);
        const figure = new Figure(model, part && clone(part));
        this.figures.set(id, { figure, source });
        this.add(figure);
        return figure;
    }

    /** Removes those that have not been taken since the last time. */
    sweep(): void {
        for (const id of this.figures.keys()) if (!this.listed.has(id)) this.drop(id);
        this.listed.clear();
    }

    private drop(id: number): void {
        const known = this.figures.get(id);
        if (known) disposeSkeletons(known.figure.removeFromParent());
        this.figures.delete(id);
    }
}
