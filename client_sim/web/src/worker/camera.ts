// Where the camera is. On foot only the person turns it, so no platform can.
import { Euler, MathUtils, Quaternion, Vector3 } from 'three';
import type { Client } from '../core/client';
import type { Body, Vec3 } from '../core/types';
import type { AircraftView, Camera, Intent, Player } from '../messages';

export interface Look {
    yaw: number;
    pitch: number;
}

const PIVOT_OVER_HEAD = 0.4;
/** Of the way from the centre to the top of the head. */
const EYE_SHARE = 0.75;
const USUAL_HALF_HEIGHT = 0.9;
const BOOM = { still: 5.2, rushing: 6 };
const CLEARANCE = 0.35;
const FREE_SPEED = { normal: 25, hurried: 120 };
const CHASE_STIFFNESS = 5;
const EYES: Record<AircraftView, Vec3> = {
    cockpit: { x: 0, y: 0.7, z: -1.5 },
    nose: { x: 0, y: 0, z: -4.6 },
    chase: { x: 0, y: 4, z: 15 },
};
/** The lens has a size, so its corners are kept clear too. */
const PROBES = [
    [0, 0],
    [-1, -1],
    [-1, 1],
    [1, -1],
    [1, 1],
].map(([x, y]) => new Vector3(x, y, 0).multiplyScalar(CLEARANCE));

export function rotationOf({ yaw, pitch }: Look): Quaternion {
    return new Quaternion().setFromEuler(
        new Euler(MathUtils.degToRad(pitch), MathUtils.degToRad(yaw), 0, 'YXZ'),
    );
}

/** How far it can go from `from` by `offset`, as a share of the offset. */
function clearShare(client: Client, from: Vec3, offset: Vector3): number {
    const hit = client.castRay(from, offset.clone().add(from));
    return hit
        ? Math.max(new Vector3().copy(hit.point).distanceTo(from) - CLEARANCE, 0) / offset.length()
        : 1;
}

/** The point that the camera looks through: the player's eyes, or above their head. */
export function pivotOf(client: Client, { position: centre, halfSize }: Body, firstPerson = false): Vector3 {
    if (firstPerson) return new Vector3(0, EYE_SHARE * halfSize.y, 0).add(centre);
    const rise = new Vector3(0, halfSize.y + PIVOT_OVER_HEAD, 0);
    return rise.multiplyScalar(clearShare(client, centre, rise)).add(centre);
}

export class CameraRig {
    private readonly position = new Vector3();
    private readonly rotation = new Quaternion();
    private boom = BOOM.still;
    private placed = false;

    constructor(private readonly client: Client) {}

    /** Infinite `seconds` skip all smoothing. */
    place(intent: Intent, subject: Player | undefined, seconds: number): Camera {
        const aircraft = subject?.aircraft ? this.client.body(subject.aircraft) : undefined;
        if (aircraft) {
            const view = intent.aircraftView;
            this.fly(aircraft, view, seconds);
            return this.describe(view, aircraft.velocity, view === 'chase' ? 0 : aircraft.id);
        }
        this.rotation.copy(rotationOf(intent.controls));
        if (!subject) return this.describe('free', this.roam(intent, seconds));
        if (intent.firstPerson && subject.health > 0) {
            this.position.copy(pivotOf(this.client, subject, true));
            return this.describe('eyes', subject.gait);
        }
        this.trail(subject, seconds);
        return this.describe('behind', subject.gait);
    }

    private describe(view: Camera['view'], velocity: Vec3, inside = 0): Camera {
        this.placed = true;
        const { x, y, z, w } = this.rotation; // accessors, which would not survive the way to the page
        return { view, position: this.position, rotation: { x, y, z, w }, velocity, inside };
    }

    /** The boom shortens at once for a wall, and grows back gently. */
    private trail(subject: Player, seconds: number): void {
        const pivot = pivotOf(this.client, subject);
        const rush = MathUtils.smoothstep(new Vector3().copy(subject.gait).length(), 8, 40);
        const size = Math.max(subject.halfSize.y / USUAL_HALF_HEIGHT, 1);
        const wanted = MathUtils.damp(
            this.boom,
            MathUtils.lerp(BOOM.still, BOOM.rushing, rush) * size,
            4,
            seconds,
        );
        const shares = PROBES.map((probe) =>
            clearShare(this.client, pivot, probe.clone().setZ(wanted).applyQuaternion(this.rotation)),
        );
        const share = Math.min(...shares);
        this.boom = share < 1 ? Math.min(wanted * share + CLEARANCE, wanted) : wanted;
        this.position
            .set(0, 0, wanted * share)
            .applyQuaternion(this.rotation)
            .add(pivot);
    }

    private fly(aircraft: Body, view: AircraftView, seconds: number): void {
        const lagging = view === 'chase' ? Math.exp(-CHASE_STIFFNESS * seconds) : 0;
        this.rotation.slerp(new Quaternion().copy(aircraft.rotation), 1 - lagging);
        const offset = new Vector3().copy(EYES[view]).applyQuaternion(this.rotation);
        // A ray from the middle would meet the aircraft itself, so it starts beyond the tail.
        const tail = offset.clone().multiplyScalar(0.45);
        if (view === 'chase') {
            const rest = offset.clone().sub(tail);
            offset
                .copy(tail)
                .addScaledVector(rest, clearShare(this.client, tail.add(aircraft.position), rest));
        }
        this.position.addVectors(offset, aircraft.position);
    }

    private roam({ controls, rise, hurry }: Intent, seconds: number): Vector3 {
        if (!this.placed) {
            const { min, max } = this.client.bounds();
            this.position.set(
                (min.x + max.x) / 2,
                Math.min(max.y, min.y + 150) + 5,
                (min.z + max.z) / 2 + 60,
            );
        }
        const velocity = new Vector3(controls.moveRight, 0, -controls.moveForward).applyQuaternion(
            this.rotation,
        );
        velocity.y += rise;
        velocity.multiplyScalar(hurry ? FREE_SPEED.hurried : FREE_SPEED.normal);
        this.position.addScaledVector(velocity, Math.min(seconds, 0.5));
        return velocity;
    }
}
