// A replay file is zstd frames, each with a checksum. fzstd skips those, so damage would pass for play.
import { Decompress } from 'fzstd';
import xxhash from 'xxhash-wasm';

const INFLATED_MIB_MAX = 640;
/** The format's advice to encoders. fzstd would take 2 GiB, and copy it all for each block. */
const WINDOW_BYTES_MAX = 8 << 20;
/** Even this little can inflate to 16 MiB. */
const PUSH_BYTES = 512;
const BREATH_MS = 10;
const ZSTD_MAGIC = 0xfd2fb528;

class TooLarge extends Error {}

/** Up to the first that is cut short, or is none. The layout is in RFC 8878. */
function* framesOf(file: Uint8Array): Iterable<{ bytes: Uint8Array; checksum?: number }> {
    const view = new DataView(file.buffer);
    for (let start = 0; start + 5 <= file.length && view.getUint32(start, true) === ZSTD_MAGIC;) {
        const flags = file[start + 4];
        const single = (flags >> 5) & 1;
        let end = start + 6 - single + [0, 1, 2, 4][flags & 3] + [single, 2, 4, 8][flags >> 6];
        for (let block = 0; !(block & 1) && end <= file.length;) {
            block = file[end] | (file[end + 1] << 8) | (file[end + 2] << 16);
            end += 3 + (((block >> 1) & 3) === 1 ? 1 : block >> 3);
        }
        end += flags & 4;
        if (end > file.length) return;
        yield {
            bytes: file.subarray(start, end),
            checksum: flags & 4 ? view.getUint32(end - 4, true) : undefined,
        };
        start = end;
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
    if (file.size > mibMax << 20) throw new Error(`it is larger than ${mibMax} MiB`);

    const hashes = await xxhash();
    const whole: Uint8Array[][] = [];
    let [inflated, breathedAt] = [0, performance.now()];
    for (const { bytes, checksum } of framesOf(new Uint8Array(await file.arrayBuffer()))) {
        const [pieces, hash] = [[] as Uint8Array[], hashes.create64()];
        const inflater: Decompress = new Decompress((piece) => {
            if (piece.length === 0) return;
            if (windowSize(inflater) > WINDOW_BYTES_MAX) throw new TooLarge('its zstd window is over 8 MiB');
            if ((inflated += piece.length) > mibMax << 20)
                throw new TooLarge(`it inflates to more than ${mibMax} MiB`);
            pieces.push(piece);
            hash.update(piece);
        });
        try {
            for (let at = 0; at < bytes.length; at += PUSH_BYTES) {
                inflater.push(bytes.subarray(at, at + PUSH_BYTES), at + PUSH_BYTES >= bytes.length);
                if (performance.now() - breathedAt < BREATH_MS) continue;
                // The match in hand keeps ticking.
                await new Promise((resolve) => setTimeout(resolve));
                breathedAt = performance.now();
            }
        } catch (error) {
            if (error instanceof TooLarge) throw error;
            break;
        }
        if (checksum !== undefined && checksum !== Number(BigInt.asUintN(32, hash.digest()))) break;
        whole.push(pieces);
    }
    if (whole.length === 0) throw new Error('the file is damaged, or cut short before its first second');
    return whole.flat();
}
