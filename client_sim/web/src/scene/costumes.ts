// Players in a game's own models, playing the clip for what they are doing.
import { MathUtils, PropertyBinding, Vector3, type AnimationClip, type Matrix4 } from 'three';
import type { Art } from '../art/art';
import { Model } from '../art/model';
import type { Player } from '../messages';
import { playerColor } from '../palette';
import { Figures } from './figures';

/** The height of a body that is not scaled. */
const HEIGHT = 1.8;
/** The speed at which a running clip plays as it was made. */
const RUNNING_PACE = 7;
/** What else a clip may be called, and then whose to play if there is none. */
const STANCES = {
    stand: ['idle'],
    run: ['walk', 'stand', 'idle'],
    fall: ['jump', 'stand', 'idle'],
    swing: ['fall', 'jump', 'stand', 'idle'],
};

function stanceOf({ grounded, ropes, gait }: Player): keyof typeof STANCES {
    if (!grounded) return ropes.some(Boolean) ? 'swing' : 'fall';
    return Math.hypot(gait.x, gait.z) > 0.5 ? 'run' : 'stand';
}

export class Costumes extends Figures {
    constructor(private readonly art: Art) {
        super();
    }

    /** Undefined if they have no model. `body` has its origin at their centre. */
    wear(player: Player, body: Matrix4, cues: string[], seconds: number): { hand?: Vector3 } | undefined {
        const { looks } = this.art;
        const chosen = `character.${player.character}`;
        const group = looks.text(`${chosen}.model`) ? chosen : `character.${looks.text('character') ?? ''}`;
        const model = this.art.get(`${group}.model`, Model);
        if (!model) return undefined;
        const clipFor = (name: string): AnimationClip | undefined => {
            const wanted = (looks.text(`${group}.clips.${name}`) ?? name).toLowerCase();
            return model.clips.find((clip) => clip.name.toLowerCase() === wanted);
        };

        const figure = this.take(player.id, model);
        const scale = HEIGHT / Math.max(model.bounds.max.y - model.bounds.min.y, 1e-3);
        body.decompose(figure.position, figure.quaternion, figure.scale);
        figure.content.rotation.y = Math.PI;
        figure.content.scale.setScalar(scale);
        figure.content.position.y = -HEIGHT / 2 - model.bounds.min.y * scale;
        figure.tint(playerColor(player.id));

        const cued = cues.map(clipFor).find(Boolean);
        if (cued) figure.playOnce(cued);
        const stance = stanceOf(player);
        const pace =
            stance === 'run'
                ? MathUtils.clamp(Math.hypot(player.gait.x, player.gait.z) / RUNNING_PACE, 0.5, 2)
                : 1;
        figure.loop([stance, ...STANCES[stance]].map(clipFor).find(Boolean), seconds, pace);
        const hand = figure.getObjectByName(
            PropertyBinding.sanitizeNodeName(looks.text(`${group}.hand`) ?? 'hand'),
        );
        return { hand: hand?.getWorldPosition(new Vector3()) };
    }
}
