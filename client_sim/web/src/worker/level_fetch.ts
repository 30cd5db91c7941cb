// Gets a level from the server's web port, which is quicker than the socket and stays in the browser's cache.

/** A download that stands still for this long is given up. */
const STALL_MS = 8000;

export function onWebPort(socketUrl: string, path: string): URL {
    return new URL(path, socketUrl.replace(/^ws/, 'http'));
}

/** Undefined if it cannot be had this way. */
export async function fetchLevel(socketUrl: string, digest: string): Promise<Uint8Array | undefined> {
    const url = onWebPort(socketUrl, `levels/${digest}.level`);
    if (url.origin !== location.origin) return undefined; // the page's policy forbids it
    const abort = new AbortController();
    const watch = () => setTimeout(() => abort.abort(), STALL_MS);
    let timer = watch();
    try {
        const response = await fetch(url, { signal: abort.signal });
        if (!response.ok || !response.body) return undefined;
        const watched = new TransformStream<Uint8Array, Uint8Array>({
            transform(piece, out) {
                clearTimeout(timer);
                timer = watch();
                out.enqueue(piece);
            },
        });
        return new Uint8Array(await new Response(response.body.pipeThrough(watched)).arrayBuffer());
    } catch {
        return undefined;
    } finally {
        clearTimeout(timer);
    }
}
