// Sparks, smoke and explosions, set off by the game's events.
import { Color, IcosahedronGeometry, Matrix4, MeshMatcapMaterial, Vector3 } from 'three';
import type { GameEvent, Vec3 } from '../core/types';
import type { Frame } from '../messages';
import { playerColor } from '../palette';
import { Batch } from './batch';
import type { Lens } from './lens';

const PARTICLES_MAX = 800;

interface Burst {
    count: number;
    speed: number;
    radius: number;
    life: number;
    /** Upward acceleration. */
    lift: number;
    from: Color;
    to: Color;
}

interface Particle {
    burst: Burst;
    position: Vector3;
    velocity: Vector3;
    age: number;
    scale: number;
}

const [FLASH, EMBER, SOOT] = [new Color(1, 0.8, 0.08), new Color(1, 0.06, 0), new Color('#3a3640')];

function sparks(count: number, from: Color, to = from): Burst {
    return { count, speed: 9, radius: 0.07, life: 0.45, lift: -14, from, to };
}

function blast(radius: number): Burst[] {
    return [
        { count: 24, speed: 3 * radius, radius: 0.24 * radius, life: 0.6, lift: 4, from: FLASH, to: EMBER },
        {
            count: 10,
            speed: 2 * radius,
            radius: 0.22 * radius,
            life: 1.7,
            lift: 12,
            from: EMBER.clone().lerp(SOOT, 0.8),
            to: SOOT,
        },
        { ...sparks(24, FLASH, EMBER), speed: 8 * radius, radius: 0.14, life: 1 },
    ];
}

function burstsFor(event: GameEvent): Burst[] {
    switch (event.type) {
        case 'bomb_exploded':
            return blast(event.value / 100);
        case 'cue':
            if (event.name === 'explosion') return blast(event.value / 200);
            return event.name === 'impact' ? [sparks(9, FLASH, EMBER)] : [];
        case 'thing_destroyed':
            return blast(2);
        case 'aircraft_destroyed':
            return blast(10);
        case 'hook_attached':
            return [sparks(8, new Color('white'))];
        case 'died':
        case 'respawned':
            return [{ ...sparks(22, playerColor(event.player)), radius: 0.12, life: 0.8 }];
        default:
            return [];
    }
}

/** Hotter in the middle than at the rim, so that overlapping balls read as billows. */
function glowing(): MeshMatcapMaterial {
    const material = new MeshMatcapMaterial({ toneMapped: false });
    material.onBeforeCompile = (shader) => {
        const core =
            'outgoingLight = diffuseColor.rgb * (0.45 + vec3(1.0, 1.6, 1.6) * pow(abs(dot(normal, viewDir)), 3.0));';
        shader.fragmentShader = shader.fragmentShader.replace('#include <opaque_fragment>', `${core}\n$&`);
    };
    return material;
}

export class Particles extends Batch {
    private live: Particle[] = [];

    constructor(private readonly lens: Lens) {
        super(new IcosahedronGeometry(1, 1), glowing(), false);
    }

    update(frame: Frame, seconds: number): void {
        this.live = this.live.filter(
            (particle) => (particle.age += seconds / particle.burst.life) < 1 && !frame.cut,
        );
        for (const event of frame.events) for (const burst of burstsFor(event)) this.emit(burst, event.point);
        this.begin();
        const [matrix, color] = [new Matrix4(), new Color()];
        for (const { burst, position, velocity, age, scale } of this.live) {
            velocity.multiplyScalar(Math.exp(-4 * seconds)).y += burst.lift * seconds;
            position.addScaledVector(velocity, seconds);
            const radius = burst.radius * scale * Math.min(0.5 + 5 * age, 1) * (1 - age ** 3);
            color.lerpColors(burst.from, burst.to, Math.min(age + 1.5 * (1.2 - scale), 1));
            if (this.lens.sees(position, 2 * radius))
                this.put(matrix.makeScale(radius, radius, radius).setPosition(position), color);
        }
    }

    private emit(burst: Burst, point: Vec3): void {
        for (let i = 0; i < burst.count && this.live.length < PARTICLES_MAX; i++) {
            const velocity = new Vector3()
                .randomDirection()
                .multiplyScalar(burst.speed * (0.3 + 0.7 * Math.random()));
            this.live.push({
                burst,
                position: new Vector3().copy(point),
                velocity,
                age: 0,
                scale: 0.6 + 0.6 * Math.random(),
            });
        }
    }
}
