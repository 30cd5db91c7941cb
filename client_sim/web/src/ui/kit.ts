// What the player has to fight with: weapons, ammo, and the abilities' cooldowns and gauges.
import type { Art } from '../art/art';
import { byId, element, resize, setText, setTexts } from '../dom';
import type { Keymap } from '../input/keymap';
import type { Frame, Player } from '../messages';
import type { Readings } from '../readings';

export class Kit {
    /** What each cooldown last started from. */
    private readonly longest = new Map<string, number>();

    constructor(
        private readonly art: Art,
        private readonly keymap: Keymap,
        private readonly readings: Readings,
    ) {}

    update(frame: Frame): void {
        const { subject } = frame;
        setText(byId('weapon'), subject ? this.weaponLine(subject) : '');
        // The boomerang is never in hand.
        const held = frame.weapons.filter(({ name }) => name !== 'boomerang');
        const slots = resize(byId('weapons'), held.length > 1 ? held.length : 0, () =>
            element('li', '', element('bdi', ''), element('b', '')),
        );
        slots.forEach((slot, i) => {
            const { name, ammo, reserve } = held[i];
            setTexts(slot, this.labelOf(name), reserve < 0 || ammo < 0 ? '' : String(ammo + reserve));
            slot.classList.toggle('in-hand', name === subject?.weapon);
        });
        const meters = subject
            ? this.art.looks.names('ability').flatMap((name) => this.meterOf(subject, name) ?? [])
            : [];
        resize(byId('meters'), meters.length, () =>
            element('li', '', element('kbd', ''), element('bdi', ''), element('b', '')),
        ).forEach((meter, i) => {
            const { key, label, figure, share } = meters[i];
            setTexts(meter, key, label, figure);
            meter.style.setProperty('--share', `${Math.round(100 * share)}%`);
            meter.classList.toggle('ready', share >= 1);
        });
    }

    private labelOf(weapon: string): string {
        return this.art.looks.text(`weapon.${weapon}.label`) ?? weapon;
    }

    /** The stock gun never runs out, so it needs no line. */
    private weaponLine({ weapon, ammo, reserve, reloading }: Player): string {
        if (!weapon || ammo < 0) return weapon === 'gun' ? '' : this.labelOf(weapon);
        const rounds = reloading > 0 ? 'reloading…' : String(ammo);
        return `${this.labelOf(weapon)} · ${rounds}${reserve > 0 ? ` / ${reserve}` : ''}`;
    }

    private meterOf({ id }: Player, ability: string) {
        const look = (part: string) => this.art.looks.text(`ability.${ability}.${part}`);
        const state = look('timer') ?? look('gauge');
        const value = state === undefined ? undefined : this.readings.field(id, `${ability}.${state}`).at(0);
        if (value === undefined) return undefined;
        const button = this.keymap.buttons.find(({ name }) => name === ability);
        const named = {
            key: this.keymap.nameOf(`game ${ability}`),
            label: look('label') ?? button?.label ?? ability,
        };
        const full = this.art.looks.number(`ability.${ability}.full`) ?? 0;
        if (!look('timer')) return { ...named, figure: '', share: value / (full > 0 ? full : 1) };
        const longest = value > 0 ? Math.max(value, this.longest.get(ability) ?? 0) : 0;
        this.longest.set(ability, longest);
        return value > 0
            ? { ...named, figure: value.toFixed(1), share: 1 - value / longest }
            : { ...named, figure: '', share: 1 };
    }
}
