// The level from above, with north up, and a room's players on it.
import { byId } from '../dom';
import type { HeightMap, Member } from './api';
import { freshContext } from './canvas';

const NAMED_MAX = 16;

/** Higher is lighter. */
function paintRelief({ columns, rows, heights, min, max }: HeightMap): HTMLCanvasElement {
    const image = new ImageData(Math.max(columns, 1), Math.max(rows, 1));
    heights.forEach((height, i) => {
        if (height === null) return;
        const share = Math.sqrt(Math.max(height - min[1], 0) / Math.max(max[1] - min[1], 1));
        image.data.set([22 + 130 * share, 32 + 140 * share, 52 + 150 * share, 255], 4 * i);
    });
    const canvas = Object.assign(document.createElement('canvas'), {
        width: image.width,
        height: image.height,
    });
    canvas.getContext('2d')?.putImageData(image, 0, 0);
    return canvas;
}

export class LiveMap {
    private readonly canvas = byId('map', HTMLCanvasElement);
    private level: { map: HeightMap; relief: HTMLCanvasElement } | undefined;

    get hash(): string | undefined {
        return this.level?.map.hash;
    }

    setLevel(map: HeightMap): void {
        this.level = { map, relief: paintRelief(map) };
    }

    draw(members: Member[], pointedAt: number | undefined): void {
        if (!this.level) return;
        const { min, max } = this.level.map;
        const context = freshContext(this.canvas);
        const side = this.canvas.clientWidth;
        const scale = side / Math.max(max[0] - min[0], max[2] - min[2], 1);
        const place = (point: number[]) =>
            [0, 2].map((axis) => side / 2 + (point[axis] - (min[axis] + max[axis]) / 2) * scale);
        const [[left, top], [right, bottom]] = [place(min), place(max)];
        context.imageSmoothingEnabled = false;
        context.drawImage(this.level.relief, left, top, right - left, bottom - top);
        for (const member of members) {
            if (!member.position) continue;
            // One who has flown off the level is shown at the edge.
            const [x, y] = place(member.position).map((value) => Math.min(Math.max(value, 4), side - 4));
            const marked = member.number === pointedAt;
            context.fillStyle = marked ? '#5dffc0' : '#ff8a3d';
            context.beginPath();
            context.arc(x, y, marked ? 7 : 3.5, 0, 2 * Math.PI);
            context.fill();
            context.fillStyle = 'white';
            if (marked || members.length <= NAMED_MAX) context.fillText(member.name, x + 9, y + 4);
        }
    }
}
