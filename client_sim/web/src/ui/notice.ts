// The one place that says why there is no game to see.
import { byId, onSubmit } from '../dom';
import { BYTES_MAX, limitText } from '../text';

interface Offer {
    label: string;
    run: () => void;
}

export class Notice {
    private readonly form = byId('notice');
    private readonly secret = byId('notice-secret', HTMLInputElement);
    private readonly button = byId('notice-button');
    private readonly other = byId('notice-other');
    private offer: Offer | undefined;

    constructor() {
        const fits = limitText(this.secret, byId('notice-problem'), BYTES_MAX.password);
        onSubmit(this.form, () => (fits() ? this.offer?.run() : undefined));
    }

    clear(): void {
        this.form.hidden = true;
    }

    busy(title: string): void {
        this.show(title, '');
    }

    problem(title: string, text: string, offer?: Offer, other?: Offer): void {
        this.show(title, text, offer);
        Object.assign(this.other, { hidden: !other, textContent: other?.label, onclick: other?.run });
        this.button.focus();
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
        this.secret.hidden = this.other.hidden = true;
        byId('notice-problem').textContent = '';
        this.form.hidden = false;
    }
}
