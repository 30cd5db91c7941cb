// The enums of grapnel.h, and its structs as plain objects.
import type { Value } from './layout';
import type * as structs from './structs';

export type Vec3 = Value<typeof structs.vec3>;
export type Quat = Value<typeof structs.quat>;
export type Controls = Value<typeof structs.controls>;
export type Body = Value<typeof structs.body>;
export type PlayerState = Value<typeof structs.player>;
export type Standing = Value<typeof structs.standing>;
export type Weapon = Value<typeof structs.weapon>;
export type Rope = Value<typeof structs.rope>;
export type Volume = Value<typeof structs.volume>;
export type Button = Value<typeof structs.button>;
export type ModeValue = Value<typeof structs.value>;
export type Hit = Value<typeof structs.hit>;
export type GameEvent = Value<typeof structs.event>;
export type Stats = Value<typeof structs.stats>;
export type Options = Partial<Value<typeof structs.options>>;

export interface Triangles {
    corners: Float32Array;
    surfaces: Uint32Array;
}

export enum State {
    Connecting,
    Loading,
    Playing,
    Resuming,
    Closed,
}

export enum Kind {
    None,
    Platform,
    Player,
    Aircraft,
    Boomerang,
    Crate,
    Bullet,
    Thing,
}

export enum VolumeKind {
    Trigger,
    Checkpoint,
    KillZone,
    JumpPad,
}

export enum ValueType {
    Number = 1,
    Text,
    Point,
    Countdown,
    Stopwatch,
}

export enum CloseReason {
    Lost = 0,
    Left = 1,
    Full = 3,
    PasswordNeeded = 13,
    WrongPassword = 14,
    TooManyGuesses = 15,
    TokenNeeded = 16,
    NoSuchRoom = 25,
}

export const SPARE_BUTTONS = ['spare1', 'spare2', 'spare3', 'spare4', 'spare5', 'spare6', 'spare7'] as const;

export const BUTTONS = [
    'jump',
    'hook',
    'hook2',
    'reelIn',
    'reelOut',
    'grab',
    'fire',
    'throw',
    'use',
    ...SPARE_BUTTONS,
] as const;

export const BODY_RESTING = 1 << 1;
export const BODY_HIDDEN = 1 << 2;
export const BODY_CARRIED = 1 << 3;
export const BODY_SOLID = 1 << 4;
export const SURFACE_UNHOOKABLE = 1;
export const SURFACE_HAS_ART = 1 << 1;
export const KEY_SIZE = 32;
