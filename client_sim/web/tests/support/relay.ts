// Stands between a page and the web port, as a proxy or a wiretap would.
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import net from 'node:net';
import type { TestContext } from 'node:test';
import tls from 'node:tls';
import { PUBLIC_HOST } from './browser';
import { cleanUp } from './clean_up';
import type { Server } from './server';

function selfSigned(): tls.TlsOptions {
    const flags = '-x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout - -days 1 -subj';
    const pem = execFileSync('openssl', ['req', ...flags.split(' '), `/CN=${PUBLIC_HOST}`], {
        stdio: 'pipe',
    });
    return { key: pem, cert: pem };
}

export class Relay {
    port = 0;
    bytesUp = 0;
    /** All that has passed towards the page, as Latin-1. */
    overheard = '';
    private readonly sockets = new Set<net.Socket>();
    private isCut = false;

    static async start(
        t: TestContext,
        server: Server,
        encrypted = false,
        to = server.ports.web,
    ): Promise<Relay> {
        const relay = new Relay();
        const accept = (socket: net.Socket) => relay.join(socket, net.connect(to, '127.0.0.1'));
        const listener = encrypted ? tls.createServer(selfSigned(), accept) : net.createServer(accept);
        await once(listener.listen(0, '127.0.0.1'), 'listening');
        relay.port = (listener.address() as net.AddressInfo).port;
        cleanUp(t, () => {
            relay.cut();
            listener.close();
        });
        return relay;
    }

    cut(): void {
        this.isCut = true;
        for (const socket of this.sockets) socket.destroy();
    }

    mend(): void {
        this.isCut = false;
    }

    private join(page: net.Socket, server: net.Socket): void {
        // A connection carries one request, whose first line is in its first bytes.
        page.once('data', (head) => {
            server.write(
                head.toString('latin1').replace('\r\n', '\r\nX-Forwarded-For: 192.0.2.7\r\n'),
                'latin1',
            );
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
