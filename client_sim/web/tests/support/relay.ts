// Stands between a page and the web port, as a proxy or a wiretap would.
import { execFileSync } from 'node:child_process';
import dgram from 'node:dgram';
import { once } from 'node:events';
import net from 'node:net';
import type { TestContext } from 'node:test';
import tls from 'node:tls';
import { PUBLIC_HOST } from './launch';
import { cleanUp } from './clean_up';
import type { Server } from './server';

/** A key and its certificate. */
export function selfSigned(): Buffer {
    const flags = '-x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout - -days 1 -subj';
    return execFileSync('openssl', ['req', ...flags.split(' '), `/CN=${PUBLIC_HOST}`], { stdio: 'pipe' });
}

export class Relay {
    port = 0;
    bytesUp = 0;
    passesUdp = true;
    /** All that has passed towards the page, as Latin-1. */
    overheard = '';
    private readonly sockets = new Set<net.Socket>();
    private isCut = false;

    /** If it `forwards`, it says that it is a proxy. Otherwise it is a mapped port, of both TCP and UDP. */
    static async start(
        t: TestContext,
        server: Server,
        { encrypted = false, to = server.ports.web, forwards = true } = {},
    ): Promise<Relay> {
        const relay = new Relay();
        const header = forwards ? 'X-Forwarded-For: 192.0.2.7\r\n' : '';
        const accept = (socket: net.Socket) => relay.join(socket, net.connect(to, '127.0.0.1'), header);
        const pem = encrypted && selfSigned();
        const listener = pem ? tls.createServer({ key: pem, cert: pem }, accept) : net.createServer(accept);
        await once(listener.listen(0, '127.0.0.1'), 'listening');
        relay.port = (listener.address() as net.AddressInfo).port;
        cleanUp(t, () => {
            relay.cut();
            listener.close();
        });
        if (!forwards) relay.mapUdp(t, to);
        return relay;
    }

    static async freePort(): Promise<number> {
        const listener = net.createServer();
        await once(listener.listen(0, '127.0.0.1'), 'listening');
        const { port } = listener.address() as net.AddressInfo;
        await once(listener.close(), 'close');
        return port;
    }

    private mapUdp(t: TestContext, to: number): void {
        const front = dgram.createSocket('udp4').bind(this.port, '127.0.0.1');
        const backs = new Map<number, dgram.Socket>();
        const open = (port: number) =>
            dgram.createSocket('udp4', (bytes) => this.passesUdp && front.send(bytes, port, '127.0.0.1'));
        front.on('message', (bytes, { port }) => {
            if (!backs.has(port)) backs.set(port, open(port));
            if (this.passesUdp) backs.get(port)?.send(bytes, to, '127.0.0.1');
        });
        cleanUp(t, () => [front, ...backs.values()].forEach((socket) => socket.close()));
    }

    cut(): void {
        this.isCut = true;
        for (const socket of this.sockets) socket.destroy();
    }

    mend(): void {
        this.isCut = false;
    }

    private join(page: net.Socket, server: net.Socket, header: string): void {
        // A connection carries one request, whose first line is in its first bytes.
        page.once('data', (head) => {
            server.write(head.toString('latin1').replace('\r\n', `\r\n${header}`), 'latin1');
            page.on('data', (bytes) => (this.bytesUp += bytes.length)).pipe(server);
        });
        server.on('data', (bytes) => (this.overheard += bytes.toString('latin1'))).pipe(page);
        for (const [from, to] of [
            [page, server],
            [server, page],
        ]) {
            this.sockets.add(from);
            from.setNoDelay().on('error', () => to.destroy());
        }
        if (this.isCut) this.cut();
    }
}
