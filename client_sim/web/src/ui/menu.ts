// The menu, which is up until the person starts to play, and again after Esc.
import { byId } from '../dom';
import { saveSettings, type Settings } from '../storage';

export interface MenuActions {
    rejoin(spectator?: boolean): void;
    openReplay(file: File): void;
}

export class Menu {
    private readonly panel = byId('menu');
    private watching = false;

    constructor(
        canvas: HTMLCanvasElement,
        private readonly settings: Settings,
        private readonly actions: MenuActions,
    ) {
        const capture = () => {
            this.hide();
            // A browser refuses for a moment after Esc. The next click works.
            if (!document.pointerLockElement)
                Promise.resolve(canvas.requestPointerLock()).catch(() => this.show());
        };
        canvas.addEventListener('click', capture);
        byId('play').addEventListener('click', capture);
        byId('role').addEventListener('click', () => actions.rejoin(!this.watching));
        document.addEventListener('pointerlockchange', () => {
            if (!document.pointerLockElement) this.show();
        });
        addEventListener('keydown', ({ code }) => {
            if (code === 'Escape') this.show();
        });
        this.bindSettings();
        this.bindReplays();
    }

    show(): void {
        this.panel.hidden = false;
    }

    hide(): void {
        if (this.panel.hidden) return;
        this.panel.hidden = true;
        if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    }

    setWatching(watching: boolean): void {
        if (watching === this.watching) return;
        this.watching = watching;
        byId('play').textContent = watching ? 'Click to look around' : 'Click to play';
        byId('role').textContent = watching ? 'Join the game' : 'Spectate';
        byId('primer').hidden = watching;
    }

    private change(changes: Partial<Settings>): void {
        Object.assign(this.settings, changes);
        saveSettings(changes);
    }

    private bindSettings(): void {
        const name = byId('name', HTMLInputElement);
        const quality = byId('quality', HTMLSelectElement);
        const turnKeys = byId('turn-keys', HTMLInputElement);
        const sensitivity = byId('sensitivity', HTMLInputElement);
        name.value = this.settings.name;
        quality.value = this.settings.quality;
        turnKeys.checked = this.settings.turnKeys;
        sensitivity.valueAsNumber = this.settings.sensitivity;
        name.onchange = () => {
            this.change({ name: name.value });
            this.actions.rejoin();
        };
        // Antialiasing is fixed for the life of a canvas.
        quality.onchange = () => {
            this.change({ quality: quality.value });
            const url = new URL(location.href);
            url.searchParams.delete('quality');
            history.replaceState(null, '', url);
            location.reload();
        };
        turnKeys.onchange = () => this.change({ turnKeys: turnKeys.checked });
        sensitivity.onchange = () => this.change({ sensitivity: sensitivity.valueAsNumber });
    }

    private bindReplays(): void {
        const picker = byId('replay-file', HTMLInputElement);
        const open = (files: FileList | null | undefined) => {
            if (files?.length) this.actions.openReplay(files[0]);
        };
        byId('open-replay').onclick = () => picker.click();
        picker.onchange = () => {
            open(picker.files);
            picker.value = '';
        };
        addEventListener('dragover', (event) => event.preventDefault());
        addEventListener('drop', (event) => {
            event.preventDefault();
            open(event.dataTransfer?.files);
        });
    }
}
