// Hooks and shots leave from the player's centre, but the person aims with a camera above it.
import { Box3, MathUtils, Quaternion, Ray, Vector3 } from 'three';
import type { Client } from '../core/client';
import { BODY_HIDDEN, Kind, type Body, type Hit } from '../core/types';
import type { Intent, Player, Prospects } from '../messages';
import { pivotOf, rotationOf } from './camera';

const AIM_RANGE = 400;

/** Rays pass through players, yet a shot must meet the one under the crosshair. */
function rangeToPlayer(client: Client, sight: Ray): number {
    let nearest = Infinity;
    for (const id of client.list(Kind.Player)) {
        const body = id === client.playerId() ? undefined : client.body(id);
        if (!body || body.flags & BODY_HIDDEN) continue;
        const centre = new Vector3().copy(body.position);
        const range = centre.distanceTo(sight.origin);
        if (range > 3 && sight.distanceToPoint(centre) < body.halfSize.y) nearest = Math.min(nearest, range);
    }
    return nearest;
}

/** The pitch from the player to what is under the crosshair. The camera is straight behind, so the yaw is its own. */
export function findAim(
    client: Client,
    { controls: look, firstPerson }: Intent,
): { pitch: number; hit?: Hit } {
    const own = client.body(client.playerId());
    if (!own) return { pitch: look.pitch };
    const sight = new Ray(
        pivotOf(client, own, firstPerson),
        new Vector3(0, 0, -1).applyQuaternion(rotationOf(look)),
    );
    const hit = client.castRay(sight.origin, sight.at(AIM_RANGE, new Vector3()));
    const range = Math.min(
        hit ? sight.origin.distanceTo(hit.point) : AIM_RANGE,
        rangeToPlayer(client, sight),
    );
    const { x, y, z } = sight.at(range, new Vector3()).sub(own.position);
    return { pitch: MathUtils.radToDeg(Math.atan2(y, Math.hypot(x, z))), hit };
}

function gapTo(body: Body, player: Player): number {
    const local = new Vector3()
        .subVectors(player.position, body.position)
        .applyQuaternion(new Quaternion().copy(body.rotation).invert());
    return new Box3(new Vector3(), new Vector3())
        .expandByVector(new Vector3().copy(body.halfSize))
        .distanceToPoint(local);
}

export function findProspects(client: Client, player: Player, bodies: Body[], intent: Intent): Prospects {
    if (player.flags & BODY_HIDDEN) return { unhookable: false };
    const { pitch, hit } = findAim(client, intent);
    const hook = client.findHook(intent.controls.yaw, pitch)?.point;
    const within = (kind: Kind, reach: number) =>
        bodies.some((body) => body.kind === kind && gapTo(body, player) < reach);
    const prospects: Prospects = { hook, unhookable: !hook && hit?.hookable === 0 };
    if (within(Kind.Crate, client.tuning('crate.grab_reach') + player.halfSize.x)) prospects.near = 'crate';
    if (within(Kind.Aircraft, client.tuning('aircraft.board_reach'))) prospects.near = 'aircraft';
    return prospects;
}
