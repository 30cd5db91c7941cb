import { Decompress } from 'fzstd';

const INFLATED_MIB_MAX = 640;
const READ_BYTES = 256 << 10;
const ZSTD_MAGIC = 0xfd2fb528;

/** A replay's inflated bytes. Of a file that is cut short or damaged, those before the damage. */
export async function inflateReplay(file: Blob): Promise<Uint8Array[]> {
    const head = new DataView(await file.slice(0, 4).arrayBuffer());
    if (head.byteLength === 0) throw new Error('the file is empty');
    if (head.byteLength < 4 || head.getUint32(0, true) !== ZSTD_MAGIC)
        throw new Error('this is not a replay file');

    const pieces: Uint8Array[] = [];
    let size = 0;
    const tooLarge = new Error(`it inflates to more than ${INFLATED_MIB_MAX} MiB`);
    const inflater = new Decompress((piece) => {
        if ((size += piece.length) > INFLATED_MIB_MAX << 20) throw tooLarge;
        pieces.push(piece);
    });
    for (let at = 0; at < file.size; at += READ_BYTES) {
        const bytes = new Uint8Array(await file.slice(at, at + READ_BYTES).arrayBuffer());
        try {
            inflater.push(bytes);
        } catch (error) {
            if (error === tooLarge) throw tooLarge;
            break;
        }
    }
    if (size === 0) throw new Error('the file is damaged, or cut short before its first second');
    return pieces;
}
