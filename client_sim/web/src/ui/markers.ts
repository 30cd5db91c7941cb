// Points that the mode shows, and things that have a label. One that is out of view is an arrow at the edge.
import { Vector3 } from 'three';
import type { Art } from '../art/art';
import { BODY_CARRIED, BODY_HIDDEN, Kind, ValueType, type Vec3 } from '../core/types';
import { byId, element, resize, setTexts } from '../dom';
import type { Frame } from '../messages';
import { thingColor } from '../palette';
import type { Readings } from '../readings';
import type { Lens } from '../scene/lens';
import { pin } from './hud';

const MARKERS_MAX = 12;
/** Of the screen's width and height. Arrows keep clear of what is in the corners. */
const RING = { x: 0.38, y: 0.3 };

interface Marker {
    label: string;
    point: Vec3;
    color: string;
    isGoal?: boolean;
}

export class Markers {
    constructor(
        private readonly lens: Lens,
        private readonly art: Art,
        private readonly readings: Readings,
    ) {}

    update(frame: Frame): void {
        const range = ({ point }: Marker) =>
            new Vector3().copy(point).distanceTo((frame.subject ?? frame.camera).position);
        const markers = [
            ...this.points(frame),
            ...this.things(frame).sort((a, b) => range(a) - range(b)),
        ].slice(0, MARKERS_MAX);
        const make = () => element('div', 'marker pinned', element('i', ''), element('bdi', ''));
        resize(byId('markers'), markers.length, make).forEach((shown, i) => {
            const { label, point, color, isGoal } = markers[i];
            const [place, bearing] = [this.lens.onScreen(point), this.lens.bearingOf(point)];
            const [x, y] = [0.5 + RING.x * Math.cos(bearing), 0.5 + RING.y * Math.sin(bearing)];
            pin(shown, place ?? { x: x * innerWidth, y: y * innerHeight });
            setTexts(shown, '', `${label} ${range(markers[i]).toFixed(0)} m`.trim());
            shown.id = isGoal ? 'goal' : '';
            shown.classList.toggle('away', !place);
            shown.style.setProperty('--bearing', `${bearing.toFixed(2)}rad`);
            shown.style.setProperty('--color', color);
        });
    }

    /** A player's own takes the place of the room's. */
    private points({ values }: Frame): Marker[] {
        return [...new Map([...values.room, ...values.subject].map((value) => [value.name, value])).values()]
            .filter(({ type, name }) => type === ValueType.Point && !name.startsWith('_'))
            .map(({ name, point }) => ({
                label: name === 'goal' ? '' : name,
                point,
                color: '#ffd21f',
                isGoal: name === 'goal',
            }));
    }

    private things({ bodies, subject }: Frame): Marker[] {
        return bodies.flatMap(({ kind, id, sort, flags, owner, position, halfSize }) => {
            const label = kind === Kind.Thing ? this.art.looks.text(`thing.${sort}.label`) : undefined;
            if (!label || flags & BODY_HIDDEN || (flags & BODY_CARRIED && owner === subject?.id)) return [];
            const color = thingColor(sort, this.readings.field(id, `${sort}.team`).at(0)).getStyle();
            return { label, color, point: { ...position, y: position.y + halfSize.y + 0.6 } };
        });
    }
}
