// The menu, which is up until the person starts to play, and again after Esc.
import { byId, setText } from '../dom';
import { isTouching } from '../input/touch';
import { forgetParameter, saveSettings, type Settings } from '../storage';
import { BYTES_MAX, limitText } from '../text';

export interface MenuActions {
    changeRole(spectator: boolean): void;
    rename(): void;
    changeQuality(): void;
    showControls(): void;
    openReplay(file: File): void;
}

export class Menu {
    private readonly panel = byId('menu');
    private watching = false;

    constructor(
        private readonly stage: HTMLElement,
        private readonly settings: Settings,
        private readonly actions: MenuActions,
    ) {
        stage.addEventListener('click', () => this.play());
        byId('play').onclick = () => this.play();
        byId('role').onclick = () => {
            actions.changeRole(!this.watching);
            byId('play').focus();
        };
        byId('controls').onclick = () => actions.showControls();
        byId('touch-menu').onclick = () => this.open();
        document.addEventListener('pointerlockchange', () => {
            document.body.classList.toggle('captured', document.pointerLockElement !== null);
            if (!document.pointerLockElement) this.open();
        });
        addEventListener('keydown', ({ code, target }) => {
            if (code === 'Escape' && target !== byId('chat-input')) this.open();
        });
        this.bindSettings();
        this.bindReplays();
    }

    show(): void {
        this.panel.hidden = false;
        document.body.classList.remove('playing');
    }

    hide(): void {
        if (this.panel.hidden) return;
        this.panel.hidden = true;
        document.body.classList.add('playing');
        if (document.activeElement instanceof HTMLElement) document.activeElement.blur();
    }

    /** A token lets its holder in once, so they cannot leave to come back in another role. */
    setRole(watching: boolean, canChange: boolean): void {
        this.watching = watching;
        setText(byId('play-what'), watching ? 'look around' : 'play');
        setText(byId('role'), watching ? 'Join the game' : 'Spectate');
        byId('role').hidden = !canChange;
        byId('primer').hidden = watching;
    }

    setTitle(title: string): void {
        setText(byId('title'), title);
        if (document.title !== title) document.title = title;
    }

    /** A question that is being asked keeps the keyboard. */
    private open(): void {
        this.show();
        if (byId('notice').hidden) byId('play').focus();
    }

    private play(): void {
        this.hide();
        // A browser refuses for a moment after Esc. The next click works.
        if (!isTouching() && !document.pointerLockElement)
            Promise.resolve(this.stage.requestPointerLock()).catch(() => this.open());
    }

    private change(changes: Partial<Settings>): void {
        Object.assign(this.settings, changes);
        saveSettings(changes);
        Object.keys(changes).forEach(forgetParameter);
    }

    private bindSettings(): void {
        const name = byId('name', HTMLInputElement);
        const fits = limitText(name, byId('name-problem'), BYTES_MAX.name);
        name.value = this.settings.name;
        name.onchange = () => {
            if (!name.value.trim()) name.value = this.settings.name;
            if (!fits() || name.value === this.settings.name) return;
            this.change({ name: name.value });
            this.actions.rename();
        };
        const quality = byId('quality', HTMLSelectElement);
        quality.value = this.settings.quality;
        quality.onchange = () => {
            this.change({ quality: quality.value });
            this.actions.changeQuality();
        };
        const turnKeys = byId('turn-keys', HTMLInputElement);
        turnKeys.checked = this.settings.turnKeys;
        turnKeys.onchange = () => this.change({ turnKeys: turnKeys.checked });
        for (const key of ['sensitivity', 'volume'] as const) {
            const slider = byId(key, HTMLInputElement);
            slider.valueAsNumber = this.settings[key];
            slider.oninput = () => this.change({ [key]: slider.valueAsNumber });
        }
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
