// The JavaScript half of the transport in wasm/shell.c.
//
// It tries WebTransport first. If that is slow to open, play starts on a WebSocket, and if it opens after all,
// the core is told that its connection was lost, and so resumes on it.
import { FIRST_CLOSE_CODE, type Carrier, type Listener } from './carrier';
import { u32, type Heap } from './layout';
import { CloseReason } from './types';
import { WebSocketCarrier } from './web_socket';
import { fetchOffer, WebTransportCarrier } from './web_transport';

enum Status {
    Idle,
    Opened,
    Message,
    Closed,
}

type Arrival =
    | { status: Status.Opened }
    | { status: Status.Message; bytes: Uint8Array }
    | { status: Status.Closed; reason: number };

/** The core retries as fast as suits UDP. A handshake needs longer, and servers limit attempts. */
const ATTEMPT_MS = { min: 1000, max: 6000 };
/** WebTransport takes three round trips. */
const HEAD_START_MS = 750;
/** From the first packet. The server drops a session that has said nothing for 10 s. */
const UPGRADE_MS_MAX = 8000;
/** For each WebSocket. The first may be lost, or lapse while a level loads. */
const WEBTRANSPORT_TRIES = 3;
/** A session that ends this soon may be one that the network only half allows. */
const SHORT_SESSION_MS = 15000;
/** WebTransport is then left alone for this long. */
const DISTRUST_MS = 60000;

export class Socket {
    private carrier: Carrier | undefined;
    private attempt = new AbortController();
    private state: 'idle' | 'opening' | 'open' | 'closed' = 'idle';
    private upgrade: WebTransportCarrier | undefined;
    private arrivals: Arrival[] = [];
    private openedAt = 0;
    private distrustedUntil = 0;
    private triesLeft = 0;
    private triedAt = 0;

    constructor(
        private readonly url: string,
        private readonly heap: () => Heap,
    ) {}

    get name(): string {
        return this.carrier?.name ?? '';
    }

    readonly imports = {
        open: () => this.open(),
        close: () => {
            this.drop(CloseReason.Left);
            this.forgetUpgrade();
        },
        poll: (buffer: number, capacity: number, value: number) => this.poll(buffer, capacity, value),
        send: (at: number, size: number, reliable: number) =>
            this.carrier?.send(this.heap().bytes(at, size), reliable !== 0),
    };

    /** For a client that is playing. A first join that broke off would have to start again. */
    upgradeIfReady(): void {
        if (this.state !== 'open' || this.name === 'WebTransport') return;
        if (!this.upgrade) {
            if (this.triesLeft && performance.now() - this.triedAt > 1.5 * UPGRADE_MS_MAX)
                void this.connect();
            return;
        }
        this.state = 'idle';
        this.arrivals.push({ status: Status.Closed, reason: CloseReason.Lost });
    }

    private readonly listener: Listener = {
        opened: () => {
            this.state = 'open';
            this.arrivals.push({ status: Status.Opened });
        },
        received: (bytes) => this.arrivals.push({ status: Status.Message, bytes }),
        closed: (code) => {
            this.state = 'closed';
            this.arrivals.push({ status: Status.Closed, reason: Math.max(code - FIRST_CLOSE_CODE, 0) });
        },
    };

    private open(): void {
        const now = performance.now();
        if (this.state === 'opening' && now - this.openedAt < ATTEMPT_MS.max) return;
        const pause = this.state === 'closed' ? this.openedAt + ATTEMPT_MS.min - now : 0;
        if (this.name === 'WebTransport' && now - this.openedAt < SHORT_SESSION_MS)
            this.distrustedUntil = now + DISTRUST_MS;
        this.drop(CloseReason.Lost);
        [this.state, this.openedAt, this.triesLeft] = [
            'opening',
            now + Math.max(pause, 0),
            WEBTRANSPORT_TRIES,
        ];
        if (this.upgrade) this.use(this.upgrade);
        else void this.connect(pause);
    }

    private async connect(pause = 0): Promise<void> {
        const dropped = this.attempt.signal;
        if (pause > 0) await new Promise((resolve) => setTimeout(resolve, pause));
        this.triesLeft--;
        this.triedAt = performance.now();
        const page = new URL(this.url.replace(/^ws/, 'http'));
        const offer = performance.now() < this.distrustedUntil ? undefined : await fetchOffer(page);
        const fallBack = () => {
            if (!dropped.aborted) this.carrier ??= new WebSocketCarrier(this.url, this.listener);
        };
        if (!offer || dropped.aborted) return fallBack();
        const giveUp = AbortSignal.any([dropped, AbortSignal.timeout(UPGRADE_MS_MAX)]);
        setTimeout(fallBack, HEAD_START_MS);
        const session = await WebTransportCarrier.connect(page, offer, giveUp);
        if (!session) return fallBack();
        if (this.state === 'opening') return this.use(session);
        this.upgrade = session;
        giveUp.onabort = () => {
            if (!dropped.aborted && this.upgrade === session) this.forgetUpgrade();
        };
    }

    private use(session: WebTransportCarrier): void {
        this.carrier?.close(FIRST_CLOSE_CODE + CloseReason.Lost);
        [this.carrier, this.upgrade, this.openedAt] = [session, undefined, performance.now()];
        session.listen(this.listener);
    }

    private forgetUpgrade(): void {
        this.upgrade?.close(FIRST_CLOSE_CODE + CloseReason.Lost);
        this.upgrade = undefined;
    }

    private drop(reason: CloseReason): void {
        this.arrivals = [];
        this.attempt.abort();
        this.attempt = new AbortController();
        this.carrier?.close(FIRST_CLOSE_CODE + reason);
        this.carrier = undefined;
    }

    private poll(buffer: number, capacity: number, value: number): Status {
        const arrival = this.arrivals.shift();
        if (arrival?.status === Status.Closed) u32.write(this.heap(), value, arrival.reason);
        if (arrival?.status === Status.Message) {
            if (arrival.bytes.length > capacity) return Status.Idle;
            this.heap().bytes(buffer).set(arrival.bytes);
            u32.write(this.heap(), value, arrival.bytes.length);
        }
        return arrival?.status ?? Status.Idle;
    }
}
