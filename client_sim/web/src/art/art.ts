// The game's art, which arrives a file at a time while play goes on. Whatever is not here is drawn as usual.
import { EquirectangularReflectionMapping, SRGBColorSpace, Texture } from 'three';
import { messageOf } from '../errors';
import { Looks, NO_ART, type FileEntry, type Manifest } from './manifest';
import { Model, type ModelReader } from './model';

type Content = Model | Texture | AudioBuffer;
type Decode = (bytes: ArrayBuffer, uses: Map<string, Blob>) => Promise<Content>;

interface Asset {
    size: number;
    received: number;
    abort: AbortController;
    content?: Content;
    failure?: string;
}

async function decodeImage(bytes: ArrayBuffer): Promise<Texture> {
    const texture = new Texture(await createImageBitmap(new Blob([bytes]), { imageOrientation: 'flipY' }));
    return Object.assign(texture, {
        mapping: EquirectangularReflectionMapping,
        colorSpace: SRGBColorSpace,
        needsUpdate: true,
    });
}

function decodeSound(bytes: ArrayBuffer): Promise<AudioBuffer> {
    return new OfflineAudioContext(1, 1, 48000).decodeAudioData(bytes);
}

function release(content: Content | undefined): void {
    if (content instanceof Model || content instanceof Texture) content.dispose();
}

async function download(url: URL, asset?: Asset): Promise<Blob> {
    const response = await fetch(url, { signal: asset?.abort.signal });
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    const counter = new TransformStream<Uint8Array, Uint8Array>({
        transform(piece, out) {
            if (asset) asset.received += piece.length;
            out.enqueue(piece);
        },
    });
    return new Response(response.body.pipeThrough(counter)).blob();
}

/** Files go by their digests, so an entry that is the same in the next manifest is not loaded again. */
const keyOf = ({ url, uses }: FileEntry) => JSON.stringify([url, uses]);

export class Art {
    /** It goes up whenever anything here changes. */
    revision = 0;
    manifest = NO_ART;
    looks = new Looks({});
    /** Of the manifest that is in use, or empty. */
    url = '';

    private wanted = '';
    private failure = '';
    private assets = new Map<string, Asset>();
    private byEntry = new Map<FileEntry, Asset>();
    private named: { name: string; entry: FileEntry }[] = [];

    constructor(private readonly reader: ModelReader) {}

    /** An empty address is no art. */
    async load(url: string): Promise<void> {
        if (url === this.wanted) return;
        this.wanted = url;
        let [manifest, failure] = [NO_ART, ''];
        try {
            if (url) manifest = JSON.parse(await (await download(new URL(url))).text()) as Manifest;
        } catch (error) {
            failure = `The list of the game's art could not be fetched: ${messageOf(error)}.`;
        }
        if (url !== this.wanted) return;
        Object.assign(this, { url, manifest, failure, looks: new Looks(manifest.looks) });
        this.loadFiles();
    }

    /** From 0 to 1, or undefined when nothing is on its way. */
    get progress(): number | undefined {
        const assets = [...this.assets.values()];
        if (assets.every(({ content, failure }) => content ?? failure)) return undefined;
        const sum = (part: 'size' | 'received') => assets.reduce((total, asset) => total + asset[part], 0);
        return sum('received') / Math.max(sum('size'), 1);
    }

    get problems(): string[] {
        const lines = this.named.flatMap(({ name, entry }) => {
            const missing = entry.uses?.find(({ url }) => !url);
            if (!entry.url) return `${name} is missing or broken. The server's log says more.`;
            if (missing)
                return `${name} needs ${missing.uri.replace(/%2F/gi, '/')}, which is missing or broken.`;
            const failure = this.byEntry.get(entry)?.failure;
            return failure ? `${name} could not be loaded: ${failure}` : [];
        });
        return this.failure ? [this.failure] : lines;
    }

    get models(): Model[] {
        return [...this.assets.values()].flatMap(({ content }) => (content instanceof Model ? content : []));
    }

    /** What the look of that key names, once it has come. */
    get<T extends Content>(key: string, type: new (...parts: never[]) => T): T | undefined {
        const name = this.looks.text(key);
        const content = name === undefined ? undefined : this.contentOf(this.manifest.files[name]);
        return content instanceof type ? content : undefined;
    }

    contentOf(entry: FileEntry): Content | undefined {
        return this.byEntry.get(entry)?.content;
    }

    private decoderFor(key: string): Decode | undefined {
        if (key.endsWith('model')) return (bytes, uses) => this.reader.read(bytes, uses);
        if (key === 'sky.image') return decodeImage;
        return /^sound\..*\.file$|\.sound$/.test(key) ? decodeSound : undefined;
    }

    private loadFiles(): void {
        const { files, level } = this.manifest;
        const wanted = [
            ...level.files.map((entry) => ({ name: entry.name, entry, decode: this.decoderFor('model') })),
            ...[...this.looks.values]
                .filter(([, name]) => Object.hasOwn(files, name))
                .map(([key, name]) => ({
                    name: String(name),
                    entry: files[name],
                    decode: this.decoderFor(key),
                })),
        ];
        const before = this.assets;
        this.assets = new Map();
        this.byEntry = new Map();
        this.named = [...new Map(wanted.map((file) => [file.entry, file])).values()];
        for (const { entry, decode } of wanted) {
            const key = keyOf(entry);
            if (!entry.url || !decode) continue;
            const known = this.assets.get(key) ?? before.get(key);
            const asset = known && !known.failure ? known : this.fetch(entry, decode);
            this.assets.set(key, asset);
            this.byEntry.set(entry, asset);
            before.delete(key);
        }
        for (const { abort, content } of before.values()) {
            abort.abort();
            release(content);
        }
        this.revision++;
    }

    private fetch(entry: FileEntry, decode: Decode): Asset {
        const parts = [{ ...entry, uri: '' }, ...(entry.uses ?? [])].filter(({ url }) => url);
        const size = parts.reduce((total, part) => total + (part.size ?? 0), 0);
        const asset: Asset = { size, received: 0, abort: new AbortController() };
        const root = new URL('..', this.url);
        void Promise.all(
            parts.map(
                async ({ uri, url }) => [uri, await download(new URL(url ?? '', root), asset)] as const,
            ),
        )
            .then(async ([[, own], ...uses]) => decode(await own.arrayBuffer(), new Map(uses)))
            .then(
                (content) => (asset.abort.signal.aborted ? release(content) : (asset.content = content)),
                (error: unknown) => (asset.failure = messageOf(error) || 'it is damaged'),
            )
            .then(() => this.revision++);
        return asset;
    }
}
