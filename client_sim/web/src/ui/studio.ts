// A game's own scripts and styles: every .js and .css at the top of its web/ folder.
import type { Art } from '../art/art';
import { BODY_CARRIED, BODY_HIDDEN, Kind, ValueType, type ModeValue } from '../core/types';
import { byId, element } from '../dom';
import { messageOf } from '../errors';
import type { GameEvent, Grapnel, Values, View } from '../grapnel';
import type { Frame } from '../messages';

export type Services = Omit<Grapnel, 'root' | 'onFrame' | 'on'>;

/** One loading of the folder. What an older one does later has no effect. */
interface Run {
    parts: HTMLElement[];
    listeners: { file: string; hear: (frame: Frame, view: View) => void }[];
    problems: string[];
}

function valuesOf(values: ModeValue[]): Values {
    const plain = ({ type, text, point, number }: ModeValue) =>
        type === ValueType.Text ? text : type === ValueType.Point ? point : number;
    return Object.fromEntries(values.map((value) => [value.name, plain(value)]));
}

function viewOf({ subject, playing, players, bodies, values }: Frame): View {
    const things = bodies
        .filter(({ kind }) => kind === Kind.Thing)
        .map(({ id, sort, name, flags, owner, position }) => ({
            id,
            kind: sort,
            name,
            present: !(flags & BODY_HIDDEN),
            carrier: flags & BODY_CARRIED ? owner : 0,
            position,
        }));
    return {
        me: subject,
        spectating: !playing,
        players,
        things,
        values: valuesOf(values.room),
        myValues: valuesOf(values.subject),
    };
}

export class Studio {
    private run: Run = { parts: [], listeners: [], problems: [] };
    private manifest: Art['manifest'] | undefined;
    private files = '{}';

    constructor(
        private readonly art: Art,
        private readonly services: Services,
    ) {}

    get problems(): string[] {
        return this.run.problems;
    }

    update(frame: Frame): void {
        if (this.manifest !== this.art.manifest) this.load();
        const { run } = this;
        if (run.listeners.length === 0) return;
        const view = viewOf(frame);
        for (const listener of [...run.listeners]) {
            try {
                listener.hear(frame, view);
            } catch (error) {
                run.problems.push(`${listener.file}: ${messageOf(error)}`);
                run.listeners.splice(run.listeners.indexOf(listener), 1);
                console.error(error);
            }
        }
    }

    /** A change of level leaves the scripts running. */
    private load(): void {
        const { web } = (this.manifest = this.art.manifest);
        if (JSON.stringify(web) === this.files) return;
        this.files = JSON.stringify(web);
        for (const part of this.run.parts) part.remove();
        const run: Run = (this.run = { parts: [], listeners: [], problems: [] });
        for (const [file, { digest }] of Object.entries(web)) {
            const url = `${this.art.url.replace(/\.json$/, '')}/${file.split('/').map(encodeURIComponent).join('/')}`;
            if (!digest) run.problems.push(`${file} could not be read. The server's log says more.`);
            else if (/^web\/[^/]+\.m?js$/.test(file)) void this.start(run, file, url);
            else if (/^web\/[^/]+\.css$/.test(file))
                run.parts.push(
                    document.head.appendChild(
                        Object.assign(element('link', ''), { rel: 'stylesheet', href: url }),
                    ),
                );
        }
    }

    private async start(run: Run, file: string, url: string): Promise<void> {
        const root = byId('studio').appendChild(element('div', ''));
        run.parts.push(root);
        const listen = (hear: Run['listeners'][number]['hear']) => void run.listeners.push({ file, hear });
        const hearEvents = (type: string, listener: (event: GameEvent) => void) =>
            listen(({ events }) =>
                events.filter((event) => event.type === type).forEach((event) => listener(event)),
            );
        try {
            const script = (await import(url)) as { default?: (grapnel: Grapnel) => unknown };
            if (run !== this.run || typeof script.default !== 'function') return;
            await script.default({
                ...this.services,
                root,
                onFrame: (listener) => listen((_, view) => listener(view)),
                on: hearEvents,
            });
        } catch (error) {
            run.problems.push(`${file}: ${messageOf(error)}`);
            console.error(error);
        }
    }
}
