// Reads everything that is to be drawn.
import { Quaternion, Vector3 } from 'three';
import type { Client } from '../core/client';
import { BODY_HIDDEN, Kind, type Body, type Vec3 } from '../core/types';
import type { Frame, Player } from '../messages';

const BODY_KINDS = [Kind.Platform, Kind.Aircraft, Kind.Boomerang, Kind.Crate, Kind.Bullet, Kind.Thing];
const SIGHT_RANGE = 70;

interface Footing {
    platform: number;
    /** In the platform's frame. */
    place: Vector3;
}

export class Census {
    private footings = new Map<number, Footing>();

    constructor(private readonly client: Client) {}

    take(seconds: number): { players: Player[]; bodies: Body[] } {
        const { client } = this;
        const bodies = BODY_KINDS.flatMap((kind) => client.list(kind)).flatMap((id) => client.body(id) ?? []);
        const before = this.footings;
        this.footings = new Map();
        const players = client.list(Kind.Player).flatMap((id) => {
            const [body, state] = [client.body(id), client.player(id)];
            if (!body || !state) return [];
            const ropes = [client.rope(id, 0), client.rope(id, 1)];
            const gait = this.gait(body, before.get(id), seconds);
            return {
                ...body,
                ...state,
                name: client.playerName(id),
                character: client.value(id, '_character')?.text ?? '',
                ropes,
                gait,
                inSight: false,
            };
        });
        return { players, bodies };
    }

    standings(): Frame['standings'] {
        const { client } = this;
        return client.everyone().flatMap((id) => {
            const standing = client.standing(id);
            return standing ? { ...standing, id, name: client.playerName(id) } : [];
        });
    }

    markInSight(players: Player[], eye: Vec3): void {
        for (const player of players) {
            const head = new Vector3(0, 0.8 * player.halfSize.y, 0).add(player.position);
            if (player.flags & BODY_HIDDEN || head.distanceTo(eye) > SIGHT_RANGE) continue;
            player.inSight = !this.client.castRay(eye, head);
        }
    }

    private gait(body: Body, before: Footing | undefined, seconds: number): Vec3 {
        const platform = body.platform ? this.client.body(body.platform) : undefined;
        if (!platform) return body.velocity;
        const turn = new Quaternion().copy(platform.rotation);
        const place = new Vector3()
            .subVectors(body.position, platform.position)
            .applyQuaternion(turn.clone().invert());
        this.footings.set(body.id, { platform: platform.id, place });
        if (before?.platform !== platform.id || seconds <= 0) return new Vector3();
        return place.clone().sub(before.place).applyQuaternion(turn).divideScalar(seconds);
    }
}
