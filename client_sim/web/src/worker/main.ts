// The worker: keeps one session ticking, and answers the page.
import { Client } from '../core/client';
import { State } from '../core/types';
import { messageOf } from '../errors';
import type { Reply, Request } from '../messages';
import { inflateReplay } from './inflate';
import { Session } from './session';

let session: Session | undefined;

function reply(message: Reply): void {
    postMessage(message);
}

function crash(error: unknown): void {
    session?.stop();
    session = undefined;
    reply({ type: 'crash', message: messageOf(error) });
}

async function compile(): Promise<WebAssembly.Module> {
    const response = await fetch('grapnel.wasm');
    if (!response.ok) throw new Error(`grapnel.wasm could not be fetched (status ${response.status})`);
    return WebAssembly.compile(await response.arrayBuffer());
}

const module = compile();

function begin(client: Client, url?: string): void {
    session?.end();
    session = new Session(client, url, reply, crash);
}

/** The session in hand goes on unless the file is good. */
async function openReplay(file: Blob): Promise<void> {
    try {
        const client = Client.openReplay(await module, await inflateReplay(file));
        if (client.state() === State.Closed) throw new Error(client.message());
        begin(client);
    } catch (error) {
        reply({ type: 'bad replay', message: messageOf(error) });
    }
}

async function handle(request: Request): Promise<void> {
    switch (request.type) {
        case 'join':
            return begin(
                Client.connect(await module, request.url, { ...request.options, fetchesLevels: 1 }),
                request.url,
            );
        case 'leave':
            session?.end();
            return (session = undefined);
        case 'replay':
            return openReplay(request.file);
        case 'frame':
            return reply({ type: 'frame', frame: session?.frame(request.questions) });
        case 'intent':
            return session?.intend(request.intent);
        case 'say':
            return reply({ type: 'said', sent: session?.client.say(request.text) ?? false });
        case 'rename':
            return reply({ type: 'renamed', sent: session?.client.rename(request.text) ?? false });
        case 'send':
            session?.client.send(request.name, request.text);
            return;
        case 'link':
            return session?.client.setLink(request.link);
        case 'seek':
            return session?.seek(request.seconds);
        case 'speed':
            return session?.setSpeed(request.speed);
    }
}

onmessage = ({ data }: MessageEvent<Request>) => handle(data).catch(crash);
