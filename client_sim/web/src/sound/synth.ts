// The built-in sounds, each a gliding tone mixed with filtered noise.

const SAMPLE_RATE = 32000;
const ATTACK_SECONDS = 0.004;

export interface Recipe {
    seconds: number;
    volume: number;
    /** Each goes from its first figure to its second, in Hz. */
    tone?: [number, number];
    noiseBelow?: [number, number];
    /** Beyond which it is not heard, in metres. */
    range?: number;
}

const BLAST: Recipe = { seconds: 1.3, volume: 1, tone: [90, 28], noiseBelow: [2400, 90], range: 400 };

/** By the name of a cue or the type of an event. */
export const RECIPES: Partial<Record<string, Recipe>> = {
    jump: { seconds: 0.14, volume: 0.2, tone: [190, 380], noiseBelow: [500, 1200], range: 30 },
    land: { seconds: 0.16, volume: 0.45, tone: [110, 50], noiseBelow: [900, 150], range: 35 },
    hook: { seconds: 0.22, volume: 0.4, tone: [1900, 900], noiseBelow: [7000, 1200], range: 70 },
    release: { seconds: 0.18, volume: 0.22, tone: [420, 900], noiseBelow: [1500, 4500], range: 40 },
    shot: { seconds: 0.18, volume: 0.5, tone: [320, 70], noiseBelow: [6000, 500], range: 200 },
    impact: { seconds: 0.08, volume: 0.3, noiseBelow: [5000, 900], range: 50 },
    bounce: { seconds: 0.1, volume: 0.3, tone: [760, 620], range: 40 },
    reload: { seconds: 0.2, volume: 0.25, tone: [240, 520], noiseBelow: [3200, 2400], range: 20 },
    equip: { seconds: 0.07, volume: 0.25, tone: [900, 700], noiseBelow: [4000, 3000], range: 20 },
    take: { seconds: 0.28, volume: 0.3, tone: [620, 1400], range: 40 },
    throw: { seconds: 0.3, volume: 0.35, noiseBelow: [500, 3200], range: 40 },
    catch: { seconds: 0.09, volume: 0.35, tone: [300, 180], noiseBelow: [1800, 600], range: 30 },
    hit: { seconds: 0.07, volume: 0.25, tone: [1500, 1500] },
    hurt: { seconds: 0.2, volume: 0.45, tone: [170, 80], noiseBelow: [700, 300] },
    died: { seconds: 0.6, volume: 0.45, tone: [440, 55], noiseBelow: [1500, 200], range: 70 },
    aircraft_boarded: { seconds: 0.9, volume: 0.35, tone: [60, 420], noiseBelow: [200, 2000] },
    explosion: BLAST,
    bomb_exploded: BLAST,
    aircraft_destroyed: BLAST,
    thing_destroyed: { ...BLAST, volume: 0.6, seconds: 0.7, range: 150 },
};

function fill(seconds: number, sampleAt: (share: number) => number): AudioBuffer {
    const buffer = new AudioBuffer({ length: Math.ceil(seconds * SAMPLE_RATE), sampleRate: SAMPLE_RATE });
    buffer.copyToChannel(
        Float32Array.from({ length: buffer.length }, (_, i) => sampleAt(i / buffer.length)),
        0,
    );
    return buffer;
}

export function synthesise({ seconds, tone, noiseBelow }: Recipe): AudioBuffer {
    let [phase, noise] = [0, 0];
    return fill(seconds, (share) => {
        const step = ([from, to]: [number, number]) =>
            (2 * Math.PI * from * (to / from) ** share) / SAMPLE_RATE;
        if (tone) phase += step(tone);
        const follow = noiseBelow ? 1 - Math.exp(-step(noiseBelow)) : 1;
        if (noiseBelow) noise += follow * (2 * Math.random() - 1 - noise);
        const envelope = Math.min((share * seconds) / ATTACK_SECONDS, 1) * (1 - share) ** 3;
        // A filter takes loudness along with the highs, so that is made up for.
        return envelope * (0.5 * Math.sin(phase) + (0.4 * noise) / Math.sqrt(follow));
    });
}

export function whiteNoise(): AudioBuffer {
    return fill(2, () => 2 * Math.random() - 1);
}
