// The structs of grapnel.h, member for member.
import { array, bytes, f64, i32, sized, struct, text, u32, u64, type Type } from './layout';
import { KEY_SIZE, type Kind, type ValueType, type VolumeKind } from './types';

export const vec3 = struct({ x: f64, y: f64, z: f64 });
export const quat = struct({ x: f64, y: f64, z: f64, w: f64 });

export const options = sized({
    spectator: u32,
    name: text,
    levelCache: u32,
    resumeToken: u32,
    password: text,
    token: text,
    room: text,
    playerKey: bytes(KEY_SIZE),
    serverKey: text,
    fetchesLevels: u32,
});

export const controls = sized({
    buttons: u32,
    yaw: f64,
    pitch: f64,
    moveRight: f64,
    moveForward: f64,
    stickPitch: f64,
    stickYaw: f64,
    stickRoll: f64,
    throttle: f64,
    brake: f64,
});

export const body = sized({
    kind: u32 as Type<Kind>,
    flags: u32,
    teleports: u32,
    id: u64,
    owner: u64,
    platform: u64,
    position: vec3,
    velocity: vec3,
    rotation: quat,
    halfSize: vec3,
    name: text,
    sort: text,
});

export const rope = sized({ pointCount: u32, length: f64, slack: f64, body: u64, points: array(vec3, 10) });

export const player = sized({
    grounded: u32,
    facing: f64,
    yaw: f64,
    pitch: f64,
    health: i32,
    score: i32,
    crate: u64,
    aircraft: u64,
    team: u32,
    frozen: u32,
    weapon: text,
    ammo: i32,
    reserve: i32,
    reloading: f64,
});

export const weapon = sized({ owned: u32, ammo: i32, reserve: i32, name: text });

export const standing = sized({ team: u32, score: i32, bot: u32 });

export const value = sized({ type: u32 as Type<ValueType>, number: f64, point: vec3, name: text, text });

export const volume = sized({
    kind: u32 as Type<VolumeKind>,
    checkpoint: u32,
    name: text,
    position: vec3,
    halfSize: vec3,
    rotation: quat,
    velocity: vec3,
});

export const button = sized({ bit: u32, name: text, label: text, key: text, pad: text });

export const hit = sized({ hookable: u32, body: u64, point: vec3, normal: vec3 });

export const event = sized({
    value: i32,
    type: text,
    reason: text,
    player: u64,
    subject: u64,
    point: vec3,
    text,
    name: text,
    weapon: text,
    part: text,
});

export const stats = sized({
    tickRate: u32,
    roundTrip: f64,
    jitter: f64,
    loss: f64,
    inputBuffer: f64,
    viewDelay: f64,
    ticks: u64,
    corrections: u64,
    correctionsMissingInput: u64,
    correctionsRefusedClaim: u64,
    correctionsMismatch: u64,
    correctedField: text,
    snapshots: u64,
    entitiesSeen: u64,
    malformed: u64,
    hooksAccepted: u64,
    hooksRefused: u64,
    bytesDown: u64,
    bytesUp: u64,
    resumes: u64,
    distance: f64,
    serverPosition: vec3,
    scriptError: text,
    cues: u64,
    mismatchedField: text,
    correctionsOtherPlayer: u64,
});

export const linkConditions = sized({ lossBurst: u32, seed: u64, roundTrip: f64, jitter: f64, loss: f64 });
