// The JavaScript half of the transport in wasm/shell.c.
import { Cipher } from './cipher';
import { u32, type Heap } from './layout';
import { CloseReason } from './types';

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

const FIRST_CLOSE_CODE = 4000;
/** Past this backlog, a new input would only wait behind stale ones. */
const BACKLOG_BYTES_MAX = 4096;
/** The core retries as fast as suits UDP. A handshake needs longer, and servers limit attempts. */
const ATTEMPT_MS = { min: 1000, max: 5000 };

export class Socket {
    private socket: WebSocket | undefined;
    private cipher = new Cipher();
    private arrivals: Arrival[] = [];
    private openedAt = 0;

    constructor(
        private readonly url: string,
        private readonly heap: () => Heap,
    ) {}

    readonly imports = {
        open: () => this.open(),
        close: () => this.drop(FIRST_CLOSE_CODE + CloseReason.Left),
        poll: (buffer: number, capacity: number, value: number) => this.poll(buffer, capacity, value),
        send: (at: number, size: number, reliable: number) => {
            if (this.socket?.readyState !== WebSocket.OPEN || !this.cipher.hasKeys) return;
            if (reliable || this.socket.bufferedAmount < BACKLOG_BYTES_MAX)
                this.socket.send(this.cipher.seal(this.heap().bytes(at, size)));
        },
    };

    private open(): void {
        const [age, state] = [performance.now() - this.openedAt, this.socket?.readyState];
        if (state === WebSocket.CONNECTING && age < ATTEMPT_MS.max) return;
        if (state === WebSocket.CLOSED && age < ATTEMPT_MS.min) return;
        this.drop(FIRST_CLOSE_CODE + CloseReason.Lost);
        this.openedAt = performance.now();
        const socket = (this.socket = new WebSocket(this.url));
        socket.binaryType = 'arraybuffer';
        this.cipher = new Cipher();
        socket.onopen = () => socket.send(this.cipher.offer);
        socket.onmessage = ({ data }) => {
            if (data instanceof ArrayBuffer) this.receive(new Uint8Array(data));
        };
        socket.onclose = ({ code }) =>
            this.arrivals.push({ status: Status.Closed, reason: Math.max(code - FIRST_CLOSE_CODE, 0) });
    }

    private receive(frame: Uint8Array): void {
        try {
            if (this.cipher.hasKeys) {
                this.arrivals.push({ status: Status.Message, bytes: this.cipher.open(frame) });
            } else {
                this.cipher.takeAnswer(frame);
                this.arrivals.push({ status: Status.Opened });
            }
        } catch {
            this.drop(FIRST_CLOSE_CODE + CloseReason.Lost);
            this.arrivals.push({ status: Status.Closed, reason: CloseReason.Lost });
        }
    }

    private drop(code: number): void {
        this.arrivals = [];
        if (!this.socket) return;
        this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
        this.socket.close(code);
        this.socket = undefined;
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
