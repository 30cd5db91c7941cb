// A worker of several players, on the page's own client. tests/bench/steady_players.c is its native twin.
import { Client } from '../../src/core/client';
import { State, type Controls } from '../../src/core/types';

const WARM_UP_SECONDS = 35;
const [JUMP, HOOK] = [1, 2];

function controlsAt(t: number): Controls {
    const buttons = (t % 3 < 2 ? HOOK : 0) | (t % 1.3 < 0.1 ? JUMP : 0);
    return {
        buttons,
        yaw: (40 * t) % 360,
        pitch: 35,
        moveRight: Math.sin(2 * t),
        moveForward: 1,
    } as Controls;
}

async function play(url: string, seconds: number, count: number): Promise<void> {
    const module = await WebAssembly.compileStreaming(fetch(`${location.origin}/grapnel.wasm`));
    const clients: Client[] = [];
    const start = performance.now();
    const clock = () => (performance.now() - start) / 1000;
    for (const end of [WARM_UP_SECONDS, WARM_UP_SECONDS + seconds]) {
        while (clock() < end) {
            // One at a time, since a browser opens its WebSockets to one host in turn.
            if (clients.length < count && clients.every((client) => client.state() !== State.Connecting))
                clients.push(Client.connect(module, url, { name: 'browser', spectator: 0 }));
            clients.forEach((client, i) => {
                client.setControls(controlsAt(clock() + 1.7 * i));
                if (clock() >= client.nextUpdate()) client.update(clock());
            });
            await new Promise((resolve) => setTimeout(resolve, 2));
        }
        postMessage(clients.map((client) => ({ ...client.stats(), transport: client.transport() })));
    }
    for (const client of clients) client.destroy();
}

onmessage = ({ data }: MessageEvent<Parameters<typeof play>>) => void play(...data);
