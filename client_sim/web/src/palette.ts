import { Color } from 'three';

const COLORS = ['#ff4d4d', '#19c3ff', '#ffd21f', '#3ddc6b', '#ff5fc1', '#a06bff', '#ff8a1f', '#1fe0c8'].map(
    (name) => new Color(name),
);

/** The same on every client. */
export function playerColor(id: number): Color {
    return COLORS[id % COLORS.length];
}
