// The reticle, health, instruments and hints.
import { Euler, MathUtils, Quaternion, Vector3 } from 'three';
import type { Vec3 } from '../core/types';
import { byId, setText } from '../dom';
import type { Frame, Player } from '../messages';

export type Project = (point: Vec3) => { x: number; y: number } | undefined;

const GUNSIGHT_RANGE = 400;

const HINTS = {
    Down: '',
    Flying: 'Mouse steers · W throttle · V view · X bail out',
    Swinging: 'Shift reels in · let go to fly',
    Roped: 'Shift reels in · C reels out',
    Pushing: 'W and S push and pull',
    Riding: '',
    Airborne: '',
    Running: '',
    Standing: '',
};

function activityOf(player: Player): keyof typeof HINTS {
    if (player.health <= 0) return 'Down';
    if (player.aircraft) return 'Flying';
    if (player.ropes.some(Boolean)) return player.grounded ? 'Roped' : 'Swinging';
    if (player.crate) return 'Pushing';
    if (!player.grounded) return 'Airborne';
    if (player.platform) return 'Riding';
    return Math.hypot(player.gait.x, player.gait.z) > 0.5 ? 'Running' : 'Standing';
}

function hintFor({ playing, subject, prospects, tuning }: Frame, speed: number): string {
    if (!playing || !subject) return subject ? `Following ${subject.name}` : 'Free camera';
    if (subject.health <= 0) return 'Respawning…';
    if (subject.aircraft && speed < tuning.stallSpeed) return 'Stall! W for throttle';
    const hint = HINTS[activityOf(subject)];
    if (hint) return hint;
    if (prospects.near)
        return prospects.near === 'aircraft' ? 'X boards the aircraft' : 'Hold G to grab the crate';
    return prospects.unhookable ? 'No hook holds on that' : '';
}

/** The stock gun never runs out, so it needs no line. */
function weaponLine({ weapon, ammo, reserve, reloading }: Player): string {
    if (ammo < 0) return weapon === 'gun' ? '' : weapon;
    const rounds = reloading > 0 ? 'reloading…' : String(ammo);
    return weapon && `${weapon} · ${rounds}${reserve > 0 ? ` / ${reserve}` : ''}`;
}

export function pin(target: HTMLElement, place: ReturnType<Project>): void {
    target.hidden = !place;
    if (place) target.style.translate = `${place.x.toFixed(1)}px ${place.y.toFixed(1)}px`;
}

function flash(target: HTMLElement): void {
    target.animate({ opacity: [1, 0] }, 450);
}

export class Hud {
    constructor(private readonly project: Project) {}

    update(frame: Frame): void {
        const { subject, camera, prospects } = frame;
        const aircraft = frame.bodies.find(({ id }) => id === subject?.aircraft);
        const body = aircraft ?? subject;
        const speed = new Vector3().copy((body ?? camera).velocity).length();
        const { y: heading } = new Euler().setFromQuaternion(new Quaternion().copy(camera.rotation), 'YXZ');
        byId('hud').hidden = false;
        setText(byId('speed'), speed.toFixed(0));
        setText(byId('altitude'), String(Math.round((body ?? camera).position.y)));
        setText(
            byId('heading'),
            String(MathUtils.euclideanModulo(Math.round(-MathUtils.radToDeg(heading)), 360)),
        );
        setText(byId('activity'), subject ? activityOf(subject) : '');
        setText(byId('view'), aircraft ? `· ${camera.view}` : '');
        setText(byId('hint'), hintFor(frame, speed));

        byId('vitals').hidden = !subject;
        setText(byId('health'), String(subject?.health ?? 0));
        setText(byId('weapon'), subject ? weaponLine(subject) : '');
        byId('health-bar').style.scale = `${(subject?.health ?? 0) / frame.tuning.healthMax} 1`;

        const ahead =
            aircraft &&
            new Vector3(0, 0, -GUNSIGHT_RANGE)
                .applyQuaternion(new Quaternion().copy(aircraft.rotation))
                .add(aircraft.position);
        pin(byId('gunsight'), ahead && this.project(ahead));
        pin(byId('reticle'), prospects.hook && this.project(prospects.hook));
        byId('crosshair').hidden = !frame.playing || aircraft !== undefined;
        byId('crosshair').classList.toggle('refused', prospects.unhookable);

        for (const event of frame.events) {
            if (event.type !== 'hurt' || !subject) continue;
            if (event.player === subject.id) flash(byId('pain'));
            else if (event.subject === subject.id) flash(byId('hit-mark'));
        }
    }
}
