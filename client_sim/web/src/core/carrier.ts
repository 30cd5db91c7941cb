// One connection to the server, of either kind.

/** A close code is this plus a CloseReason. */
export const FIRST_CLOSE_CODE = 4000;

export interface Listener {
    opened(): void;
    received(message: Uint8Array): void;
    /** The code is 0 if the server gave none. */
    closed(code: number): void;
}

export interface Carrier {
    readonly name: 'WebSocket' | 'WebTransport';
    /** It keeps no hold on the bytes. */
    send(message: Uint8Array, reliable: boolean): void;
    /** The listener hears no more. */
    close(code: number): void;
}
