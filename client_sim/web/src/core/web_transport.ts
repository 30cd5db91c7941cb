// Messages over WebTransport: datagrams for what may be lost, and one stream for the rest.
import { concatBytes, hexToBytes } from '@noble/hashes/utils.js';
import { FIRST_CLOSE_CODE, type Carrier, type Listener } from './carrier';
import { CloseReason } from './types';

/** What the web port answers. docs/reference/protocol.md has the rest of the format. */
export interface Offer {
    path: string;
    port?: number;
    hashes: string[];
}

enum Frame {
    Message,
    Goodbye,
}

const OFFER_MS_MAX = 3000;
const RESUME_MS = 30000;
/** By default a browser holds few datagrams, and not for long. */
const QUEUE = { datagrams: 128, milliseconds: 500 };

const ignore = () => undefined;

/** Undefined if this page or its server has no WebTransport. */
export async function fetchOffer(url: URL): Promise<Offer | undefined> {
    if (typeof WebTransport === 'undefined' || url.searchParams.get('transport') === 'websocket') return;
    try {
        const response = await fetch(url, { method: 'POST', signal: AbortSignal.timeout(OFFER_MS_MAX) });
        const offer = (await response.json()) as Partial<Offer>;
        return offer.hashes ? (offer as Offer) : undefined;
    } catch {
        return undefined;
    }
}

/** The first whole frame, if there is one. Its length is one of QUIC's integers. */
function splitFrame(bytes: Uint8Array): { type: Frame; payload: Uint8Array; rest: Uint8Array } | undefined {
    const start = 1 + (1 << (bytes[1] >> 6));
    const length = bytes.subarray(2, start).reduce((sum, byte) => sum * 256 + byte, bytes[1] & 0x3f);
    if (bytes.length < start + length) return undefined;
    return {
        type: bytes[0],
        payload: bytes.subarray(start, start + length),
        rest: bytes.subarray(start + length),
    };
}

export class WebTransportCarrier implements Carrier {
    readonly name = 'WebTransport';
    private listener: Listener | undefined;
    private readonly datagrams: WritableStreamDefaultWriter<Uint8Array>;
    private readonly messages: WritableStreamDefaultWriter<Uint8Array>;

    private constructor(
        private readonly session: WebTransport,
        private readonly stream: WebTransportBidirectionalStream,
    ) {
        const { datagrams } = session;
        datagrams.incomingHighWaterMark = datagrams.outgoingHighWaterMark = QUEUE.datagrams;
        datagrams.outgoingMaxAge = QUEUE.milliseconds;
        // The standard has moved from one to the other.
        const writable =
            (datagrams as { createWritable?(): WritableStream }).createWritable?.() ?? datagrams.writable;
        this.datagrams = (writable as WritableStream<Uint8Array>).getWriter();
        this.messages = (stream.writable as WritableStream<Uint8Array>).getWriter();
    }

    /** Undefined if it fails, or is given up. */
    static async connect(
        page: URL,
        offer: Offer,
        signal: AbortSignal,
    ): Promise<WebTransportCarrier | undefined> {
        const port = offer.port ?? (page.port || (page.protocol === 'https:' ? 443 : 80));
        try {
            const session = new WebTransport(`https://${page.hostname}:${port}${offer.path}`, {
                serverCertificateHashes: offer.hashes.map((hash) => ({
                    algorithm: 'sha-256',
                    value: new Uint8Array(hexToBytes(hash)),
                })),
            });
            session.closed.catch(ignore);
            signal.onabort = () => session.close();
            await session.ready;
            const carrier = new WebTransportCarrier(session, await session.createBidirectionalStream());
            signal.onabort = null;
            return carrier;
        } catch {
            return undefined;
        }
    }

    listen(listener: Listener): void {
        this.listener = listener;
        listener.opened();
        this.readDatagrams().catch(ignore);
        void this.readMessages()
            .catch(() => 0)
            .then((code) => {
                this.listener?.closed(code);
                this.close(code);
            });
    }

    send(message: Uint8Array, reliable: boolean): void {
        const head = Uint8Array.of(Frame.Message, 0x40 | (message.length >> 8), message.length & 0xff);
        if (reliable) this.messages.write(concatBytes(head, message)).catch(ignore);
        else this.datagrams.write(message.slice()).catch(ignore);
    }

    close(code: number): void {
        this.listener = undefined;
        const close = () => this.session.close({ closeCode: code });
        // If the code were lost, the rest would look like leaving. So the player first gets time to resume.
        if (code === FIRST_CLOSE_CODE + CloseReason.Lost) setTimeout(close, RESUME_MS);
        else close();
    }

    private async readDatagrams(): Promise<void> {
        const reader = (this.session.datagrams.readable as ReadableStream<Uint8Array>).getReader();
        for (let read; !(read = await reader.read()).done;) this.listener?.received(read.value);
    }

    /** Until the server's goodbye, whose code it returns. */
    private async readMessages(): Promise<number> {
        const reader = (this.stream.readable as ReadableStream<Uint8Array>).getReader();
        let bytes: Uint8Array = new Uint8Array();
        for (let read; !(read = await reader.read()).done;) {
            bytes = concatBytes(bytes, read.value);
            for (let frame; (frame = splitFrame(bytes)); bytes = frame.rest) {
                if (frame.type === Frame.Goodbye) return (frame.payload[0] << 8) | frame.payload[1];
                this.listener?.received(frame.payload);
            }
        }
        return 0;
    }
}
