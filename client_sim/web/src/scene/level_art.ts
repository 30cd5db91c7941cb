// A level's own glTF files, taken apart as the server took them: fixed scenery, platforms, things and lights.
import { Group, Light, MathUtils, Matrix4, Vector3, type Object3D } from 'three';
import type { LevelEntry, SceneNode } from '../art/manifest';
import { meshesIn, nodeNumber, type Model } from '../art/model';

export interface ThingArt {
    sort: string;
    model: Model;
    part: Object3D;
}

/** Leaves its children that are nodes themselves. */
function hideOwnParts(object: Object3D): void {
    object.layers.disableAll();
    for (const child of object.children) if (nodeNumber(child) === undefined) hideOwnParts(child);
}

function setMatrix(object: Object3D, matrix: Matrix4): Object3D {
    object.matrixAutoUpdate = false;
    object.matrix.copy(matrix);
    return object;
}

/** The object, where it is, as seen from where the level places its platform or its thing. */
function inFrameOf({ origin = [0, 0, 0], yaw = 0 }: SceneNode, object: Object3D): Object3D {
    const frame = new Matrix4().makeRotationY(MathUtils.degToRad(yaw)).setPosition(...origin);
    return setMatrix(object, frame.invert().multiply(object.matrixWorld));
}

export class LevelArt extends Group {
    /** By their places in the level. */
    readonly platforms = new Map<number, Group>();
    readonly things = new Map<number, ThingArt>();
    readonly lights: Light[] = [];

    constructor(entry: LevelEntry, models: Model[]) {
        super();
        for (const scene of entry.scenes) {
            const [x, y, z] = scene.axes.map((axis) => new Vector3(...axis));
            const root = new Group().add(models[scene.file].copy());
            setMatrix(root, new Matrix4().makeBasis(x, y, z).setPosition(...scene.origin)).updateMatrixWorld(
                true,
            );
            this.takeApart(root, scene.nodes, models[scene.file]);
            (scene.platform === undefined ? this : this.platform(scene.platform)).add(root);
        }
    }

    private platform(index: number): Group {
        const group = this.platforms.get(index) ?? new Group();
        this.platforms.set(index, group);
        this.add(group);
        return group;
    }

    private takeApart(root: Object3D, links: SceneNode[], model: Model): void {
        const nodes = new Map<number | undefined, Object3D>();
        root.traverse((object) => {
            nodes.set(nodeNumber(object), object);
            if (!(object instanceof Light)) return;
            // The stage lights the scene with a few of its own, which stand in for these.
            object.layers.disableAll();
            this.lights.push(object);
        });
        for (const link of links) {
            const object = nodes.get(link.node);
            if (!object) continue;
            if (link.platform !== undefined) this.platform(link.platform).add(inFrameOf(link, object));
            else if (link.placement === undefined) hideOwnParts(object);
            else if (meshesIn(object).length > 0)
                this.things.set(link.placement, {
                    sort: link.thing ?? '',
                    model,
                    part: inFrameOf(link, object).removeFromParent(),
                });
        }
    }
}
