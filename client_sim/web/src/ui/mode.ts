// What the server's mode shows. Its messages pass to and from any other script on the page, as DOM events.
import { Vector3 } from 'three';
import { ValueType, type ModeValue } from '../core/types';
import { byId, element, setText } from '../dom';
import type { Frame, Request } from '../messages';
import { pin, type Project } from './hud';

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

function valueText({ type, number, text }: ModeValue): string {
    if (type === ValueType.Number) return String(Math.round(number * 100) / 100);
    if (type === ValueType.Stopwatch) return `${number.toFixed(1)} s`;
    if (type !== ValueType.Countdown) return text;
    const seconds = Math.ceil(number);
    return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, '0')}`;
}

function list(target: HTMLElement, values: ModeValue[]): void {
    const shown = values.filter(
        (value) => valueText(value) && value.name !== 'banner' && !value.name.startsWith('_'),
    );
    while (target.childElementCount > shown.length) target.lastElementChild?.remove();
    while (target.childElementCount < shown.length)
        target.append(element('li', '', element('bdi', 'label'), ' ', element('bdi', 'figure')));
    const cells = target.querySelectorAll('bdi');
    shown.forEach((value, i) => {
        setText(cells[2 * i], value.name);
        setText(cells[2 * i + 1], valueText(value));
    });
}

export class ModePanel {
    constructor(
        private readonly project: Project,
        send: (request: Request) => void,
    ) {
        addEventListener('grapnel:send', ({ detail }) =>
            send({ type: 'send', name: detail.name ?? '', text: detail.text ?? '' }),
        );
    }

    update({ values, events, subject, camera }: Frame): void {
        list(byId('room-values'), values.room);
        list(byId('own-values'), values.subject);
        const find = (wanted: string) =>
            [...values.subject, ...values.room].find(({ name }) => name === wanted);
        const [banner, goal] = [find('banner'), find('goal')];
        setText(byId('banner'), banner ? valueText(banner) : '');
        const point = goal?.type === ValueType.Point ? goal.point : undefined;
        pin(byId('goal'), point && this.project(point));
        if (point)
            setText(
                byId('goal'),
                `${new Vector3()
                    .copy(point)
                    .distanceTo((subject ?? camera).position)
                    .toFixed(0)} m`,
            );
        for (const { type, name, text } of events)
            if (type === 'message')
                dispatchEvent(new CustomEvent('grapnel:message', { detail: { name, text } }));
    }
}
