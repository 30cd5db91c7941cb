import { Color } from 'three';

const COLORS = ['#ff4d4d', '#19c3ff', '#ffd21f', '#3ddc6b', '#ff5fc1', '#a06bff', '#ff8a1f', '#1fe0c8'].map(
    (name) => new Color(name),
);

let teams = new Map<number, number>();

export function noteTeams(players: { id: number; team: number }[]): void {
    teams = new Map(players.map(({ id, team }) => [id, team]));
}

/** The same on every client. Team 1 is red, and team 2 blue. */
export function playerColor(id: number): Color {
    const team = teams.get(id);
    return COLORS[(team ? team - 1 : id) % COLORS.length];
}
