// The reticle, health, instruments and hints.
import { Euler, MathUtils, Quaternion, Vector3 } from 'three';
import type { Vec3 } from '../core/types';
import { byId, setText } from '../dom';
import type { Action } from '../input/bindings';
import type { Keymap } from '../input/keymap';
import { isTouching } from '../input/touch';
import type { Frame, Player } from '../messages';

export type Project = (point: Vec3) => { x: number; y: number } | undefined;

const GUNSIGHT_RANGE = 400;

type Activity =
    'Down' | 'Flying' | 'Swinging' | 'Roped' | 'Pushing' | 'Riding' | 'Airborne' | 'Running' | 'Standing';
type Hints = Partial<Record<Activity | 'stall' | 'aircraft' | 'crate', string>>;

/** An action in braces stands for its key. */
const HINTS: Hints = {
    Flying: 'Mouse steers · {throttle} throttle · {view} view · {use} bail out',
    Swinging: '{reelIn} reels in · let go to fly',
    Roped: '{reelIn} reels in · {reelOut} reels out',
    Pushing: '{forward} and {back} push and pull',
    stall: 'Stall! {throttle} for throttle',
    aircraft: '{use} boards the aircraft',
    crate: 'Hold {grab} to grab the crate',
};
const TOUCH_HINTS: Hints = {
    Swinging: 'Push up to reel in · let go to fly',
    Roped: 'Push up to reel in',
    stall: 'Stall! Hold Throttle',
};

function activityOf(player: Player): Activity {
    if (player.health <= 0) return 'Down';
    if (player.aircraft) return 'Flying';
    if (player.ropes.some(Boolean)) return player.grounded ? 'Roped' : 'Swinging';
    if (player.crate) return 'Pushing';
    if (!player.grounded) return 'Airborne';
    if (player.platform) return 'Riding';
    return Math.hypot(player.gait.x, player.gait.z) > 0.5 ? 'Running' : 'Standing';
}

function hintFor({ playing, subject, prospects, tuning }: Frame, speed: number, keymap: Keymap): string {
    if (!playing || !subject) return subject ? `Following ${subject.name}` : 'Free camera';
    if (subject.health <= 0) return 'Respawning…';
    const hints = isTouching() ? TOUCH_HINTS : HINTS;
    const isStalling = subject.aircraft && speed < tuning.stallSpeed;
    const hint =
        hints[isStalling ? 'stall' : activityOf(subject)] ?? (prospects.near && hints[prospects.near]);
    if (hint) return hint.replace(/{(\w+)}/g, (_, action: Action) => keymap.nameOf(action));
    return prospects.unhookable ? 'No hook holds on that' : '';
}

export function pin(target: HTMLElement, place: ReturnType<Project>): void {
    target.hidden = !place;
    if (place) target.style.translate = `${place.x.toFixed(1)}px ${place.y.toFixed(1)}px`;
}

function flash(target: HTMLElement): void {
    target.animate({ opacity: [1, 0] }, 450);
}

export class Hud {
    constructor(
        private readonly project: Project,
        private readonly keymap: Keymap,
    ) {}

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
        setText(byId('hint'), hintFor(frame, speed, this.keymap));

        byId('vitals').hidden = !subject;
        setText(byId('health'), String(subject?.health ?? 0));
        byId('health-bar').style.scale = `${(subject?.health ?? 0) / frame.tuning.healthMax} 1`;

        const ahead =
            aircraft &&
            new Vector3(0, 0, -GUNSIGHT_RANGE)
                .applyQuaternion(new Quaternion().copy(aircraft.rotation))
                .add(aircraft.position);
        pin(byId('gunsight'), ahead && this.project(ahead));
        pin(byId('reticle'), prospects.hook && this.project(prospects.hook));
        for (const key of document.querySelectorAll<HTMLElement>('kbd[data-action]'))
            setText(
                key,
                key.dataset.action
                    ?.split(' ')
                    .map((action) => this.keymap.nameOf(action as Action))
                    .join('') ?? '',
            );
        byId('crosshair').hidden = !frame.playing || aircraft !== undefined;
        byId('crosshair').classList.toggle('refused', prospects.unhookable);

        for (const event of frame.events) {
            if (event.type !== 'hurt' || !subject) continue;
            if (event.player === subject.id) flash(byId('pain'));
            else if (event.subject === subject.id) flash(byId('hit-mark'));
        }
    }
}
