import { Decompress } from 'fzstd';

const INFLATED_MIB_MAX = 640;
/** The format's advice to encoders. fzstd would take 2 GiB, and copy it all for each block. */
const WINDOW_BYTES_MAX = 8 << 20;
const READ_BYTES = 1 << 20;
/** Even this little can inflate to 16 MiB. */
const PUSH_BYTES = 512;
const BREATH_MS = 10;
const ZSTD_MAGIC = 0xfd2fb528;

class TooLarge extends Error {}

/** The file in small parts, with pauses in which the match in hand keeps ticking. */
async function* partsOf(file: Blob): AsyncIterable<Uint8Array> {
    let breathedAt = performance.now();
    for (let start = 0; start < file.size; start += READ_BYTES) {
        const bytes = new Uint8Array(await file.slice(start, start + READ_BYTES).arrayBuffer());
        for (let at = 0; at < bytes.length; at += PUSH_BYTES) {
            yield bytes.subarray(at, at + PUSH_BYTES);
            if (performance.now() - breathedAt < BREATH_MS) continue;
            await new Promise((resolve) => setTimeout(resolve));
            breathedAt = performance.now();
        }
    }
}

function windowSize(inflater: Decompress): number {
    return (inflater as unknown as { s: { w: Uint8Array } }).s.w.length;
}

/** A replay's inflated bytes. Of a file that is cut short or damaged, those before the damage. */
export async function inflateReplay(file: Blob, mibMax = INFLATED_MIB_MAX): Promise<Uint8Array[]> {
    const head = new DataView(await file.slice(0, 4).arrayBuffer());
    if (head.byteLength === 0) throw new Error('the file is empty');
    if (head.byteLength < 4 || head.getUint32(0, true) !== ZSTD_MAGIC)
        throw new Error('this is not a replay file');

    const pieces: Uint8Array[] = [];
    let [read, inflated] = [0, 0];
    const inflater: Decompress = new Decompress((piece) => {
        if (piece.length === 0) return;
        if (windowSize(inflater) > WINDOW_BYTES_MAX) throw new TooLarge('its zstd window is over 8 MiB');
        inflated += piece.length;
        if (inflated > mibMax << 20) throw new TooLarge(`it inflates to more than ${mibMax} MiB`);
        pieces.push(piece);
    });
    for await (const part of partsOf(file)) {
        try {
            inflater.push(part, (read += part.length) === file.size);
        } catch (error) {
            if (error instanceof TooLarge) throw error;
            break;
        }
    }
    if (inflated === 0) throw new Error('the file is damaged, or cut short before its first second');
    return pieces;
}
