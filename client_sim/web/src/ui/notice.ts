// The one place that says why there is no game to see.
import { byId, onSubmit } from '../dom';

interface Offer {
    label: string;
    run: () => void;
}

export class Notice {
    private readonly form = byId('notice');
    private readonly secret = byId('notice-secret', HTMLInputElement);
    private readonly button = byId('notice-button');
    private offer: Offer | undefined;

    constructor() {
        onSubmit(this.form, () => this.offer?.run());
    }

    clear(): void {
        this.form.hidden = true;
    }

    busy(title: string): void {
        this.show(title, '');
    }

    problem(title: string, text: string, offer?: Offer): void {
        this.show(title, text, offer);
        if (document.pointerLockElement) document.exitPointerLock();
    }

    ask(title: string, text: string, answer: (secret: string) => void): void {
        this.problem(title, text, { label: 'Enter', run: () => answer(this.secret.value) });
        this.secret.hidden = false;
        this.secret.focus();
    }

    private show(title: string, text: string, offer?: Offer): void {
        byId('notice-title').textContent = title;
        byId('notice-text').textContent = text;
        this.offer = offer;
        this.button.textContent = offer?.label ?? '';
        this.button.hidden = !offer;
        this.secret.value = '';
        this.secret.hidden = true;
        this.form.hidden = false;
    }
}
