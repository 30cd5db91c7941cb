// The key exchange and sealing of docs/reference/protocol.md, so a page on plain http:// is encrypted too.
import { chacha20poly1305 } from '@noble/ciphers/chacha.js';
import { x25519 } from '@noble/curves/ed25519.js';
import { blake2b } from '@noble/hashes/blake2.js';
import { concatBytes } from '@noble/hashes/utils.js';

const PROTOCOL_VERSION = 2;
const SUITE_CHACHA20_POLY1305 = 1;
const KEY_BYTES = 32;
const SIGNATURE_BYTES = 64;
const ANSWER_BYTES = 1 + 3 * KEY_BYTES + SIGNATURE_BYTES;

enum Channel {
    Reliable,
    Unreliable,
}

function nonce(channel: Channel, count: number): Uint8Array {
    const bytes = Uint8Array.of(channel, ...new Uint8Array(11));
    new DataView(bytes.buffer).setBigUint64(4, BigInt(count), true);
    return bytes;
}

/** One connection's. Whatever is forged or damaged throws. */
export class Cipher {
    private readonly pair = x25519.keygen();
    private keys: { sending: Uint8Array; receiving: Uint8Array } | undefined;
    private sent = 0;
    private readonly expected = { [Channel.Reliable]: 0, [Channel.Unreliable]: 0 };

    /** It has no share of a password: over a WebSocket, that is in the hello. */
    readonly offer = concatBytes(
        new TextEncoder().encode('GN'),
        Uint8Array.of(PROTOCOL_VERSION, SUITE_CHACHA20_POLY1305),
        this.pair.publicKey,
        new Uint8Array(KEY_BYTES),
    );

    get hasKeys(): boolean {
        return this.keys !== undefined;
    }

    /** The signature is not checked, since a page knows its server only by where it came from. */
    takeAnswer(answer: Uint8Array): void {
        if (answer.length !== ANSWER_BYTES) throw new Error('not an answer');
        const theirs = answer.subarray(1, 1 + KEY_BYTES);
        const transcript = blake2b(concatBytes(this.offer, answer.subarray(0, -SIGNATURE_BYTES)), {
            dkLen: KEY_BYTES,
        });
        const secret = x25519.getSharedSecret(this.pair.secretKey, theirs);
        const both = blake2b(concatBytes(secret, this.pair.publicKey, theirs));
        const bind = (key: Uint8Array) => blake2b(key, { key: transcript, dkLen: KEY_BYTES });
        this.keys = { receiving: bind(both.subarray(0, KEY_BYTES)), sending: bind(both.subarray(KEY_BYTES)) };
    }

    seal(message: Uint8Array): Uint8Array {
        if (!this.keys) throw new Error('no keys yet');
        return chacha20poly1305(this.keys.sending, nonce(Channel.Reliable, this.sent++)).encrypt(message);
    }

    /** A frame begins with its channel. The server may skip snapshots, so those carry the low bits of their count. */
    open(frame: Uint8Array): Uint8Array {
        if (!this.keys) throw new Error('no keys yet');
        const channel = frame[0] ? Channel.Unreliable : Channel.Reliable;
        let [count, sealed] = [this.expected[channel], frame.subarray(1)];
        if (channel === Channel.Unreliable) {
            count += (new DataView(sealed.buffer, sealed.byteOffset).getUint16(0, true) - count) & 0xffff;
            sealed = sealed.subarray(2);
        }
        const message = chacha20poly1305(this.keys.receiving, nonce(channel, count)).decrypt(sealed);
        this.expected[channel] = count + 1;
        return message;
    }
}
