// Plays what happens, from where it happens.
import { MathUtils, Quaternion, Vector3 } from 'three';
import type { Art } from '../art/art';
import type { GameEvent, Vec3 } from '../core/types';
import type { Frame } from '../messages';
import type { Settings } from '../storage';
import { RECIPES, synthesise, whiteNoise, type Recipe } from './synth';

const VOICES_MAX = 24;
const USUAL_RANGE = 80;
/** Of its range. A sound is no louder from nearer than this. */
const FULL_WITHIN = 0.08;
const WIND = { speedMin: 9, speedFull: 55, volume: 0.5, hertz: [300, 1600], settleSeconds: 0.15 };

interface Sound {
    buffer: AudioBuffer;
    volume: number;
    range: number;
}

interface Output {
    context: AudioContext;
    master: GainNode;
    mix: AudioNode;
    wind: { filter: BiquadFilterNode; gain: GainNode };
}

function openOutput(): Output {
    const context = new AudioContext();
    const [mix, master] = [new DynamicsCompressorNode(context), new GainNode(context, { gain: 0 })];
    mix.connect(master).connect(context.destination);
    const air = new AudioBufferSourceNode(context, { buffer: whiteNoise(), loop: true });
    const wind = { filter: new BiquadFilterNode(context), gain: new GainNode(context, { gain: 0 }) };
    air.connect(wind.filter).connect(wind.gain).connect(mix);
    air.start();
    return { context, master, mix, wind };
}

export class Sounds {
    private output: Output | undefined;
    private readonly synthesised = new Map<Recipe, AudioBuffer>();
    private voices = 0;
    private readonly ear = { position: new Vector3(), unturn: new Quaternion() };

    constructor(
        private readonly art: Art,
        private readonly settings: Settings,
    ) {
        // A browser allows sound only after a gesture.
        for (const type of ['pointerup', 'mousedown', 'keydown'])
            addEventListener(type, () => void (this.output ??= openOutput()).context.resume(), {
                capture: true,
            });
        // A hidden tab has no frames, so its wind would never drop.
        document.addEventListener('visibilitychange', () => this.blow(0));
    }

    update(frame: Frame): void {
        if (!this.output) return;
        this.output.master.gain.value = this.settings.volume ** 2;
        this.ear.position.copy(frame.camera.position);
        this.ear.unturn.copy(frame.camera.rotation).invert();
        const isStill = frame.replay?.speed === 0 || frame.camera.view === 'free';
        this.blow(isStill ? 0 : new Vector3().copy(frame.camera.velocity).length());
        const heard = new Set<string>();
        for (const event of frame.cut ? [] : frame.events) {
            // A shotgun's pellets land together.
            const key = `${event.type} ${event.name} ${event.player}`;
            if (!heard.has(key)) this.hear(event, frame);
            heard.add(key);
        }
    }

    /** With no point, it is all around. */
    play(name: string, point?: Vec3, fileKey?: string): void {
        const sound = this.find(name, fileKey);
        const offset =
            point && new Vector3().subVectors(point, this.ear.position).applyQuaternion(this.ear.unturn);
        if (!sound || this.output?.context.state !== 'running') return;
        if (offset && (offset.length() > sound.range || this.voices >= VOICES_MAX)) return;
        const { context, mix } = this.output;
        const source = new AudioBufferSourceNode(context, { buffer: sound.buffer });
        const fade = offset ? 1 - (offset.length() / sound.range) ** 4 : 1;
        let chain: AudioNode = source.connect(new GainNode(context, { gain: sound.volume * fade }));
        if (offset) {
            const place = { positionX: offset.x, positionY: offset.y, positionZ: offset.z };
            chain = chain.connect(
                new PannerNode(context, { ...place, refDistance: FULL_WITHIN * sound.range }),
            );
        }
        chain.connect(mix);
        this.voices++;
        source.onended = () => this.voices--;
        source.start();
    }

    private find(name: string, fileKey?: string): Sound | undefined {
        const { art } = this;
        const recipe = Object.hasOwn(RECIPES, name) ? RECIPES[name] : undefined;
        const range = Math.max(art.looks.number(`sound.${name}.range`) ?? recipe?.range ?? USUAL_RANGE, 1);
        const file = art.get(fileKey ?? '', AudioBuffer) ?? art.get(`sound.${name}.file`, AudioBuffer);
        if (file)
            return {
                buffer: file,
                range,
                volume: MathUtils.clamp(art.looks.number(`sound.${name}.volume`) ?? 1, 0, 4),
            };
        if (!recipe) return undefined;
        const buffer = this.synthesised.get(recipe) ?? synthesise(recipe);
        this.synthesised.set(recipe, buffer);
        return { buffer, range, volume: recipe.volume };
    }

    private hear(event: GameEvent, { subject, players, bodies }: Frame): void {
        const isOwn = event.player === subject?.id;
        if (event.type === 'message')
            return this.art.looks.text(`sound.${event.name}.file`) ? this.play(event.name) : undefined;
        if (event.type === 'hurt') return this.play(isOwn ? 'hurt' : 'hit');
        if (event.type !== 'cue') return this.play(event.type, event.point);
        const source = players.find(({ id }) => id === event.player);
        const thing = bodies.find(({ id }) => id === event.subject);
        const fileKey = {
            shot: `weapon.${source?.weapon ?? ''}.sound`,
            take: `thing.${thing?.sort ?? ''}.sound`,
        }[event.name];
        const isNear = isOwn && new Vector3().copy(event.point).distanceTo(subject.position) < 3;
        this.play(event.name, isNear ? undefined : event.point, fileKey);
    }

    private blow(speed: number): void {
        if (!this.output) return;
        const { context, wind } = this.output;
        const strength = MathUtils.smoothstep(speed, WIND.speedMin, WIND.speedFull);
        const glide = (value: AudioParam, to: number) =>
            value.setTargetAtTime(to, context.currentTime, WIND.settleSeconds);
        glide(wind.gain.gain, WIND.volume * strength);
        glide(wind.filter.frequency, MathUtils.lerp(WIND.hertz[0], WIND.hertz[1], strength));
    }
}
