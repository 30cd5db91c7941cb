// What passes between the page and its worker. The worker owns the client, so that ticks keep their time
// while frames are slow or the tab is hidden.
import type {
    Body,
    Button,
    CloseReason,
    Controls,
    GameEvent,
    ModeValue,
    Options,
    PlayerState,
    Quat,
    Rope,
    Standing,
    State,
    Stats,
    Triangles,
    Vec3,
    Volume,
    Weapon,
} from './core/types';

export const AIRCRAFT_VIEWS = ['chase', 'cockpit', 'nose'] as const;
export type AircraftView = (typeof AIRCRAFT_VIEWS)[number];

/** What the person wants. The yaw and pitch are the camera's, from which the worker finds the aim. */
export interface Intent {
    controls: Controls;
    aircraftView: AircraftView;
    firstPerson: boolean;
    /** The player that a spectator follows, or 0 to fly freely. */
    follow: number;
    rise: number;
    hurry: boolean;
}

export interface Link {
    roundTrip: number;
    loss: number;
}

/** A body's field, or with no body, a tuning key. */
export interface Question {
    id: number;
    name: string;
}

export type Request =
    | { type: 'join'; url: string; options: Options }
    | { type: 'leave' }
    | { type: 'replay'; file: Blob }
    | { type: 'intent'; intent: Intent }
    | { type: 'frame'; questions: Question[] }
    | { type: 'say' | 'rename'; text: string }
    | { type: 'send'; name: string; text: string }
    | { type: 'link'; link: Link }
    | { type: 'seek'; seconds: number }
    | { type: 'speed'; speed: number };

export interface Player extends Body, PlayerState {
    name: string;
    /** That the mode has them wear, or empty. */
    character: string;
    ropes: (Rope | undefined)[];
    /** Velocity without the carry of a platform. */
    gait: Vec3;
    /** Near the camera, with nothing in between. */
    inSight: boolean;
}

export interface Camera {
    view: 'behind' | 'eyes' | 'free' | AircraftView;
    position: Vec3;
    rotation: Quat;
    velocity: Vec3;
    /** The aircraft that it is in, and that would block the view. */
    inside: number;
}

/** What a press would do now. */
export interface Prospects {
    hook?: Vec3;
    unhookable: boolean;
    near?: 'aircraft' | 'crate';
}

export interface Frame {
    /** Seconds. In a replay it runs at the replay's speed. */
    time: number;
    /** This frame does not continue the last. */
    cut: boolean;
    /** False for a spectator. */
    playing: boolean;
    /** The person's own player, or the one followed. */
    subject?: Player;
    players: Player[];
    /** Everyone in the room, in view or not. */
    standings: (Standing & { id: number; name: string })[];
    bodies: Body[];
    events: GameEvent[];
    /** The game's own. */
    buttons: Button[];
    /** Those that the person's own player has. */
    weapons: Weapon[];
    /** To the request's questions, in their order. */
    answers: number[][];
    values: { room: ModeValue[]; subject: ModeValue[] };
    camera: Camera;
    prospects: Prospects;
    stats: Stats;
    transport: string;
    tuning: { healthMax: number; stallSpeed: number; boomerangBlades: number };
    replay?: { position: number; duration: number; speed: number };
}

export interface Level {
    name: string;
    /** The first digits of its digest. */
    hash: string;
    bounds: { min: Vec3; max: Vec3 };
    scenery: Triangles;
    volumes: Volume[];
    platforms: { id: number; triangles: Triangles }[];
}

export interface Status {
    state: State;
    reason: CloseReason;
    message: string;

    isReplay: boolean;
}

export type Reply =
    | { type: 'status'; status: Status }
    | { type: 'level'; level: Level }
    | { type: 'frame'; frame?: Frame }
    | { type: 'said' | 'renamed'; sent: boolean }
    | { type: 'bulletin'; artUrl: string; problem: string }
    | { type: 'bad replay'; message: string }
    | { type: 'crash'; message: string };
