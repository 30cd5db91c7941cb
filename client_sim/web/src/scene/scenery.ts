// The level. It is drawn from its bare triangles until all of its own art has come.
import { Group } from 'three';
import type { Art } from '../art/art';
import { meshesIn, Model } from '../art/model';
import type { Triangles } from '../core/types';
import type { Frame, Level } from '../messages';
import { disposeSkeletons } from './figures';
import { LevelArt } from './level_art';
import { buildPlatform, buildScenery, withoutArt } from './level_mesh';

export class Scenery extends Group {
    art: LevelArt | undefined;
    private bare = new Group();
    private movers = new Map<number, Group[]>();
    private shown: { level: Level; scenes: string; models: Model[] } | undefined;

    /** It builds nothing if nothing has changed. */
    show(level: Level, art: Art): void {
        const entry = art.manifest.level;
        const loaded = entry.files
            .map((file) => art.contentOf(file))
            .filter((content) => content instanceof Model);
        const models =
            entry.digest.startsWith(level.hash) && loaded.length === entry.files.length ? loaded : [];
        const scenes = JSON.stringify(models.length ? entry.scenes : []);
        const { shown } = this;
        if (
            shown?.level === level &&
            shown.scenes === scenes &&
            models.every((model, i) => model === shown.models[i])
        )
            return;
        this.shown = { level, scenes, models };

        for (const mesh of meshesIn(this.bare)) mesh.geometry.dispose();
        disposeSkeletons(this);
        this.clear();
        this.art = models.length ? new LevelArt(entry, models) : undefined;
        const uncovered = (triangles: Triangles) => (this.art ? withoutArt(triangles) : triangles);
        this.bare = buildScenery(uncovered(level.scenery));
        this.movers = new Map(
            level.platforms.map(({ id, triangles }, index) => {
                const [bare, dressed] = [buildPlatform(uncovered(triangles)), this.art?.platforms.get(index)];
                this.bare.add(bare);
                return [id, dressed ? [bare, dressed] : [bare]];
            }),
        );
        this.add(this.bare, ...(this.art ? [this.art] : []));
        this.updateMatrixWorld(true);
    }

    update({ bodies }: Frame): void {
        for (const { id, position, rotation } of bodies) {
            for (const group of this.movers.get(id) ?? []) {
                group.position.copy(position);
                group.quaternion.copy(rotation);
            }
        }
    }
}
