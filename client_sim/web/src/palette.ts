import { Color } from 'three';
import { Looks } from './art/manifest';

const COLORS = ['#ff4d4d', '#19c3ff', '#ffd21f', '#3ddc6b', '#ff5fc1', '#a06bff', '#ff8a1f', '#1fe0c8'].map(
    (name) => new Color(name),
);
const NAMES = ['Red', 'Blue', 'Yellow', 'Green', 'Pink', 'Violet', 'Orange', 'Teal'];

let teams = new Map<number, number>();
let declared = new Looks({});

export function noteTeams(players: { id: number; team: number }[], looks: Looks): void {
    teams = new Map(players.map(({ id, team }) => [id, team]));
    declared = looks;
}

export function teamColor(team: number): Color {
    return declared.color(`teams.${team}.color`) ?? COLORS[(team - 1) % COLORS.length];
}

export function teamName(team: number): string {
    const usual = declared.text(`teams.${team}.color`) ? undefined : NAMES.at(team - 1);
    return declared.text(`teams.${team}.name`) ?? usual ?? `Team ${team}`;
}

/** The same on every client. */
export function playerColor(id: number): Color {
    const team = teams.get(id);
    return team ? teamColor(team) : COLORS[id % COLORS.length];
}

/** That of the team in its state, or else a hue for its kind. */
export function thingColor(sort: string, team: number | undefined): Color {
    if (team !== undefined && team >= 1) return teamColor(Math.round(team));
    let hue = 0;
    for (let i = 0; i < sort.length; i++) hue = (31 * hue + sort.charCodeAt(i)) % 359;
    return new Color().setHSL(hue / 359, 0.85, 0.55);
}
