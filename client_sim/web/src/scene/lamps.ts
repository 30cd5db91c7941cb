// A level's point and spot lights. Each costs every pixel, so only the nearest few shine.
import { DirectionalLight, Group, PointLight, SpotLight, Vector3, type Light } from 'three';

const SHINING_MAX = { points: 6, spots: 3 };
/** Blender and others export lux and candela, in which a sun is hundreds. Godot's and three's is about 1. */
const LUMENS_PER_WATT = 683;
const PHOTOMETRIC_FROM = { sun: 30, lamp: 300 };

export function brightnessScale(lights: Light[]): number {
    const limit = (light: Light) => PHOTOMETRIC_FROM[light instanceof DirectionalLight ? 'sun' : 'lamp'];
    return lights.some((light) => light.intensity > limit(light)) ? 1 / LUMENS_PER_WATT : 1;
}

export class Lamps extends Group {
    private sets: { sources: (PointLight | SpotLight)[]; shining: (PointLight | SpotLight)[] }[] = [];
    private brightness = 1;

    show(lights: Light[]): void {
        const points = lights.filter((light) => light instanceof PointLight);
        const spots = lights.filter((light) => light instanceof SpotLight);
        this.sets = [
            { sources: points, shining: points.slice(0, SHINING_MAX.points).map(() => new PointLight()) },
            { sources: spots, shining: spots.slice(0, SHINING_MAX.spots).map(() => new SpotLight()) },
        ];
        this.brightness = brightnessScale(lights);
        this.clear();
        for (const lamp of this.sets.flatMap(({ shining }) => shining))
            this.add(lamp, ...(lamp instanceof SpotLight ? [lamp.target] : []));
    }

    update(eye: Vector3): void {
        for (const { sources, shining } of this.sets) {
            const ranked = sources
                .map((source) => ({ source, place: new Vector3().setFromMatrixPosition(source.matrixWorld) }))
                .sort((a, b) => a.place.distanceToSquared(eye) - b.place.distanceToSquared(eye));
            // One fades as it nears the first that is left out, so that none pops.
            const reach = ranked.at(shining.length)?.place.distanceTo(eye) ?? Infinity;
            shining.forEach((lamp, i) => {
                const { source, place } = ranked[i];
                const fade = Math.min(4 * (1 - place.distanceTo(eye) / (reach + 1e-3)), 1);
                lamp.position.copy(place);
                lamp.color.copy(source.color);
                Object.assign(lamp, {
                    intensity: source.intensity * this.brightness * fade,
                    distance: source.distance,
                });
                if (!(lamp instanceof SpotLight && source instanceof SpotLight)) return;
                Object.assign(lamp, { angle: source.angle, penumbra: source.penumbra });
                lamp.target.position.setFromMatrixPosition(source.target.matrixWorld);
            });
        }
    }
}
