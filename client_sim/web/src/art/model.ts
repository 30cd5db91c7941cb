// A glTF file, ready to be copied into the scene.
import {
    Box3,
    LoadingManager,
    Mesh,
    MeshStandardMaterial,
    Texture,
    type AnimationClip,
    type Color,
    type Material,
    type Object3D,
    type WebGLRenderer,
} from 'three';
import { MeshoptDecoder } from 'three/addons/libs/meshopt_decoder.module.js';
import { DRACOLoader } from 'three/addons/loaders/DRACOLoader.js';
import { GLTFLoader, type GLTFParser } from 'three/addons/loaders/GLTFLoader.js';
import { KTX2Loader } from 'three/addons/loaders/KTX2Loader.js';
import { clone } from 'three/addons/utils/SkeletonUtils.js';

const ANISOTROPY = 4;
const BARE = { color: '#b3a68e', metalness: 0, roughness: 0.9 };

export function meshesIn(root: Object3D): Mesh<Mesh['geometry'], Material>[] {
    return root.getObjectsByProperty('isMesh', true) as Mesh<Mesh['geometry'], Material>[];
}

/** Its place among the file's nodes, if it is one. */
export function nodeNumber(object: Object3D): number | undefined {
    return object.userData.node as number | undefined;
}

export class Model {
    readonly bounds: Box3;
    private readonly materials = new Set<Material>();
    private readonly tints = new Map<string, Material>();

    constructor(
        private readonly scene: Object3D,
        readonly clips: AnimationClip[],
    ) {
        this.bounds = new Box3().setFromObject(scene);
        for (const mesh of meshesIn(scene)) {
            mesh.castShadow = !mesh.material.transparent;
            mesh.receiveShadow = true;
            this.materials.add(mesh.material);
        }
        for (const texture of this.textures()) texture.anisotropy = ANISOTROPY;
    }

    /** It shares geometry and materials with this. */
    copy(): Object3D {
        return clone(this.scene);
    }

    tinted(material: Material, color: Color): Material {
        const key = `${material.uuid} ${color.getHex()}`;
        const tint = this.tints.get(key) ?? Object.assign(material.clone(), { color: color.clone() });
        this.tints.set(key, tint);
        this.materials.add(tint);
        return tint;
    }

    /** Metal is black unless it has something to reflect. */
    reflect(surroundings: Texture, intensity: number): void {
        for (const material of this.materials)
            if (material instanceof MeshStandardMaterial)
                Object.assign(material, {
                    envMap: surroundings,
                    envMapIntensity: intensity,
                    needsUpdate: true,
                });
    }

    dispose(): void {
        for (const mesh of meshesIn(this.scene)) mesh.geometry.dispose();
        for (const part of [...this.textures(), ...this.materials]) part.dispose();
    }

    private textures(): Texture[] {
        return [...this.materials]
            .flatMap((material) => Object.entries(material))
            .flatMap(([name, value]) =>
                value instanceof Texture && name !== 'envMap' ? (value as Texture) : [],
            );
    }
}

/** Numbers the nodes, as the manifest does, and finds a colour for what has no material, or has lost its texture. */
function prepare(parser: GLTFParser) {
    const json = parser.json as {
        nodes?: { extras?: object }[];
        materials?: { pbrMetallicRoughness?: { baseColorTexture?: object } }[];
    };
    json.nodes?.forEach((node, number) => (node.extras = { node: number }));
    const afterRoot = ({ scene }: { scene: Object3D }) => {
        for (const { material } of meshesIn(scene)) {
            if (!(material instanceof MeshStandardMaterial)) continue;
            const declared = json.materials?.[parser.associations.get(material)?.materials ?? -1];
            if (!declared) material.setValues(material.vertexColors ? { ...BARE, color: 'white' } : BARE);
            else if (declared.pbrMetallicRoughness?.baseColorTexture && !material.map)
                material.setValues(BARE);
        }
        return null;
    };
    return { name: 'grapnel', afterRoot };
}

/** See basis_worker.ts. */
class BasisLoader extends KTX2Loader {
    private ready?: Promise<void>;

    override init(): Promise<void> {
        return (this.ready ??= super.init().then(async () => {
            const source = await (await fetch(this.workerSourceURL)).text();
            this.workerPool.setWorkerCreator(() => {
                const worker = new Worker('basis_worker.js');
                worker.postMessage(source);
                worker.postMessage({
                    type: 'init',
                    config: this.workerConfig,
                    transcoderBinary: this.transcoderBinary,
                });
                return worker;
            });
        }));
    }
}

export class ModelReader {
    // Each fetches its decoder when a file first needs it.
    private readonly draco = new DRACOLoader().setDecoderPath('./').setWorkerLimit(2);
    private readonly basis = new BasisLoader().setTranscoderPath('./').setWorkerLimit(2);

    constructor(renderer: WebGLRenderer) {
        this.basis.detectSupport(renderer);
    }

    /** `uses` has the files that it names. It can reach no others. */
    async read(bytes: ArrayBuffer, uses: Map<string, Blob>): Promise<Model> {
        const urls = new Map([...uses].map(([uri, blob]) => [uri, URL.createObjectURL(blob)]));
        const manager = new LoadingManager().setURLModifier(
            (uri) => urls.get(uri) ?? (/^(data|blob):/i.test(uri) ? uri : 'data:,'),
        );
        // The shared loader knows nothing of this file's addresses.
        const basis = Object.assign(Object.create(this.basis) as KTX2Loader, {
            load: (uri: string, ...rest: [never, never, never]) =>
                this.basis.load(manager.resolveURL(uri), ...rest),
        });
        const loader = new GLTFLoader(manager).setDRACOLoader(this.draco).setKTX2Loader(basis);
        try {
            const gltf = await loader
                .setMeshoptDecoder(MeshoptDecoder)
                .register(prepare)
                .parseAsync(bytes, '');
            return new Model(gltf.scene, gltf.animations);
        } finally {
            for (const url of urls.values()) URL.revokeObjectURL(url);
        }
    }
}
