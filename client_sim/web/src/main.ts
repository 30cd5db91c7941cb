// Starts the game, or says what this browser lacks.
import { byId } from './dom';
import { Game, RELOAD } from './game';
import { Readings } from './readings';
import { qualityNamed } from './scene/quality';
import { createRenderer, Stage } from './scene/stage';
import { loadSettings } from './storage';
import { Notice } from './ui/notice';

function start(notice: Notice): void {
    const query = new URLSearchParams(location.search);
    const settings = loadSettings();
    settings.name = query.get('name') ?? settings.name;
    settings.quality = query.get('quality') ?? settings.quality;

    if (!('WebAssembly' in window))
        return notice.problem(
            'No WebAssembly',
            'The game needs WebAssembly, which this browser lacks or has turned off.',
        );
    const quality = qualityNamed(settings.quality);
    const renderer = createRenderer(quality);
    if (!renderer)
        return notice.problem(
            'No WebGL',
            'The game needs WebGL 2. Turn on hardware acceleration in this browser, or try another.',
        );
    // These do not bubble, and a canvas that has been replaced sends none.
    const holder = byId('stage');
    const lost = () =>
        notice.problem('The picture was lost', 'The browser took away the graphics card.', RELOAD);
    holder.addEventListener('webglcontextlost', lost, { capture: true });
    holder.addEventListener('webglcontextrestored', () => notice.clear(), { capture: true });
    const readings = new Readings();
    new Game(new Stage(holder, renderer, quality, readings), readings, settings, notice).start();
}

start(new Notice());
