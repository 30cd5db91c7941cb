// Where to connect, and what may be said on the way.
import { CloseReason, State, type Options } from './core/types';
import type { Request, Status } from './messages';
import { isConfidential, takeToken } from './secrets';
import { forgetParameter, playerKey, type Settings } from './storage';
import { sentence } from './text';
import type { Notice } from './ui/notice';

const NEEDS_TLS =
    'This page sends one only to a server that has proved its name (https://), and this one has not. Ask the operator for an https:// link.';

/** A page that is hosted apart from its server names it in index.html. A link cannot, or it could redirect secrets. */
function socketUrl(): URL {
    const named = document.querySelector<HTMLMetaElement>('meta[name=grapnel-server]')?.content;
    const url = new URL(named?.length ? named : 'play', location.href);
    url.protocol = url.protocol.replace('http', 'ws');
    const transport = new URLSearchParams(location.search).get('transport');
    if (transport === 'websocket') url.searchParams.set('transport', transport);
    return url;
}

export class Joining {
    private readonly url = socketUrl();
    private readonly confidential = isConfidential(this.url);
    private readonly query = new URLSearchParams(location.search);
    private token = takeToken();
    private password: string | undefined;
    spectator = this.query.has('spectate');

    constructor(
        private readonly settings: Settings,
        private readonly notice: Notice,
        private readonly send: (request: Request) => void,
    ) {
        // Firefox says nothing over WebTransport when a tab closes, which would leave a ghost in the match.
        addEventListener('pagehide', () => send({ type: 'leave' }));
        addEventListener('pageshow', ({ persisted }) => persisted && this.join());
        addEventListener('hashchange', () => {
            const token = takeToken();
            if (!token) return;
            this.token = token;
            this.join();
        });
    }

    get hasToken(): boolean {
        return this.confidential && this.token !== undefined;
    }

    /** Any player that this page had leaves. */
    join(): void {
        const { token, password, spectator } = this;
        const options: Options = {
            name: this.settings.name,
            room: this.query.get('room') ?? undefined,
            spectator: Number(spectator),

            ...(this.confidential && { token, password, playerKey: playerKey() }),
        };
        this.notice.busy('Connecting…');
        this.send({ type: 'join', url: this.url.href, options });
    }

    report(status: Status): void {
        switch (status.state) {
            case State.Connecting:
                return this.notice.busy('Connecting…');
            case State.Loading:
                return this.notice.busy('Loading the level…');
            case State.Resuming:
                return this.notice.busy('The connection was lost. Trying to reconnect…');
            case State.Playing:
                return this.notice.clear();
            case State.Closed:
                return this.explainClose(status);
        }
    }

    private explainClose({ reason, message, isReplay }: Status): void {
        const why = sentence(message);
        const aboutPassword = [
            CloseReason.PasswordNeeded,
            CloseReason.WrongPassword,
            CloseReason.TooManyGuesses,
        ].includes(reason);
        if (isReplay) {
            this.notice.problem('The replay stopped', why);
        } else if (!this.confidential && (aboutPassword || reason === CloseReason.TokenNeeded)) {
            this.notice.problem('Cannot join safely', `${why} ${NEEDS_TLS}`);
        } else if (aboutPassword) {
            this.notice.ask('Password', why, (password) => {
                this.password = password;
                this.join();
            });
        } else {
            const again = { label: 'Try again', run: () => this.join() };
            const elsewhere = { label: 'Join another room', run: () => this.joinAnyRoom() };
            const isAboutRoom =
                this.query.get('room') && [CloseReason.Full, CloseReason.NoSuchRoom].includes(reason);
            if (isAboutRoom) this.notice.problem('Not connected', why, elsewhere, again);
            else this.notice.problem('Not connected', why, again);
        }
    }

    private joinAnyRoom(): void {
        this.query.delete('room');
        forgetParameter('room');
        this.join();
    }
}
