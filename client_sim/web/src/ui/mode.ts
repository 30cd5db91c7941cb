// What the server's mode shows. Its messages pass to and from any other script on the page, as DOM events.
import { ValueType, type ModeValue } from '../core/types';
import { byId, element, resize, setText, setTexts } from '../dom';
import type { Frame, Request } from '../messages';

export interface ModeMessage {
    name: string;
    text: string;
}

declare global {
    interface WindowEventMap {
        'grapnel:message': CustomEvent<ModeMessage>;
        'grapnel:send': CustomEvent<Partial<ModeMessage>>;
    }
}

/** The lines of a list of results, in the order of their numbers. */
const RESULT = /^result(\d+)$/;

function valueText({ type, number, text }: ModeValue): string {
    if (type === ValueType.Number) return String(Math.round(number * 100) / 100);
    if (type === ValueType.Stopwatch) return `${number.toFixed(1)} s`;
    if (type !== ValueType.Countdown) return text;
    const seconds = Math.ceil(number);
    return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

function list(target: HTMLElement, values: ModeValue[]): void {
    const shown = values.filter(
        (value) =>
            valueText(value) &&
            value.name !== 'banner' &&
            !value.name.startsWith('_') &&
            !RESULT.test(value.name),
    );
    const make = () => element('li', '', element('bdi', 'label'), ' ', element('bdi', 'figure'));
    resize(target, shown.length, make).forEach((item, i) =>
        setTexts(item, shown[i].name, valueText(shown[i])),
    );
}

function listResults(values: ModeValue[]): void {
    const place = ({ name }: ModeValue) => Number(RESULT.exec(name)?.[1]);
    const results = values.filter(({ name }) => RESULT.test(name)).sort((a, b) => place(a) - place(b));
    resize(byId('results'), results.length, () => element('li', '', element('bdi', ''))).forEach((item, i) =>
        setTexts(item, valueText(results[i])),
    );
}

export class ModePanel {
    constructor(send: (request: Request) => void) {
        addEventListener('grapnel:send', ({ detail }) =>
            send({ type: 'send', name: detail.name ?? '', text: detail.text ?? '' }),
        );
    }

    update({ values, events }: Frame): void {
        list(byId('room-values'), values.room);
        list(byId('own-values'), values.subject);
        listResults(values.room);
        const banner = [...values.subject, ...values.room].find(({ name }) => name === 'banner');
        setText(byId('banner'), banner ? valueText(banner) : '');
        for (const { type, name, text } of events)
            if (type === 'message')
                dispatchEvent(new CustomEvent('grapnel:message', { detail: { name, text } }));
    }
}
