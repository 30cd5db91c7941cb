// What a script in a game's web/ folder is given. The server has this file at /grapnel.d.ts.
//
//     /** @param {import('./grapnel').Grapnel} grapnel */
//     export default function (grapnel) {
//         const label = grapnel.root.appendChild(document.createElement('p'));
//         grapnel.onFrame(({ me }) => (label.textContent = me ? `${me.name}: ${me.score}` : ''));
//     }
//
// Names and texts come from players. Put them in the page with textContent, and never as markup.

export interface Point {
    x: number;
    y: number;
    z: number;
}

export interface Player {
    id: number;
    name: string;
    team: number;
    score: number;
    health: number;
    weapon: string;
    /** -1 never runs out. */
    ammo: number;
    reserve: number;
    position: Point;
    velocity: Point;
}

export interface Thing {
    id: number;
    kind: string;
    name: string;
    present: boolean;
    /** The player who carries it, or 0. */
    carrier: number;
    position: Point;
}

/** As the mode shows them. A countdown or a stopwatch is its seconds. */
export type Values = Partial<Record<string, number | string | Point>>;

export interface View {
    /** The person's own player, or the one whom they follow. */
    me?: Player;
    spectating: boolean;
    /** Those who are in view. */
    players: Player[];
    things: Thing[];
    values: Values;
    myValues: Values;
}

export interface GameEvent {
    /** Such as "cue", "died" or "message". */
    type: string;
    player: number;
    subject: number;
    name: string;
    text: string;
    weapon: string;
    part: string;
    value: number;
    point: Point;
}

export interface Grapnel {
    /** It covers the screen, and lets clicks through. It goes when the script is loaded again. */
    readonly root: HTMLElement;
    onFrame(listener: (view: View) => void): void;
    on(type: string, listener: (event: GameEvent) => void): void;
    /** To the mode's "message" function. */
    send(name: string, text?: string): void;
    /** Such as "dash.wait" or "flag.team". Like `tuning`, it is undefined in the first frame that asks. */
    field(id: number, name: string): number | Point | undefined;
    tuning(key: string): number | undefined;
    /** In CSS pixels, or undefined if it is out of view. */
    toScreen(point: Point): { x: number; y: number } | undefined;
    /** For CSS. */
    teamColor(team: number): string;
    /** A sound that game.lua declares, or a built-in one. */
    play(name: string, point?: Point): void;
}
