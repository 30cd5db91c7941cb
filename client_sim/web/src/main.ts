// Starts the game, or says what this browser lacks.
import { byId } from './dom';
import { Game, RELOAD } from './game';
import { qualityNamed } from './scene/quality';
import { Stage } from './scene/stage';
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
    const canvas = byId('stage', HTMLCanvasElement);
    const quality = qualityNamed(settings.quality);
    const context = canvas.getContext('webgl2', {
        antialias: quality.antialias,
        alpha: false,
        powerPreference: 'high-performance',
    });
    if (!context)
        return notice.problem(
            'No WebGL',
            'The game needs WebGL 2. Turn on hardware acceleration in this browser, or try another.',
        );
    canvas.addEventListener('webglcontextlost', () =>
        notice.problem('The picture was lost', 'The browser took away the graphics card.', RELOAD),
    );
    canvas.addEventListener('webglcontextrestored', () => notice.clear());
    new Game(canvas, new Stage(canvas, context, quality), settings, notice).start();
}

start(new Notice());
