// Messages over a WebSocket, which works wherever a page does.
import { FIRST_CLOSE_CODE, type Carrier, type Listener } from './carrier';
import { Cipher } from './cipher';
import { CloseReason } from './types';

/** Past this backlog, a new input would only wait behind stale ones. */
const BACKLOG_BYTES_MAX = 4096;

export class WebSocketCarrier implements Carrier {
    readonly name = 'WebSocket';
    private readonly socket: WebSocket;
    private readonly cipher = new Cipher();

    constructor(
        url: string,
        private readonly listener: Listener,
    ) {
        this.socket = new WebSocket(url);
        this.socket.binaryType = 'arraybuffer';
        this.socket.onopen = () => this.socket.send(this.cipher.offer);
        this.socket.onmessage = ({ data }) => {
            if (data instanceof ArrayBuffer) this.receive(new Uint8Array(data));
        };
        this.socket.onclose = ({ code }) => listener.closed(code);
    }

    send(message: Uint8Array, reliable: boolean): void {
        if (this.socket.readyState !== WebSocket.OPEN || !this.cipher.hasKeys) return;
        if (reliable || this.socket.bufferedAmount < BACKLOG_BYTES_MAX)
            this.socket.send(this.cipher.seal(message));
    }

    close(code: number): void {
        this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
        this.socket.close(code);
    }

    private receive(frame: Uint8Array): void {
        try {
            if (this.cipher.hasKeys) return this.listener.received(this.cipher.open(frame));
            this.cipher.takeAnswer(frame);
            this.listener.opened();
        } catch {
            this.close(FIRST_CLOSE_CODE + CloseReason.Lost);
            this.listener.closed(0);
        }
    }
}
