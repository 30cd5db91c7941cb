export const PURE = { magenta: [1, 0, 1], green: [0, 1, 0], blue: [0, 0, 1], yellow: [1, 1, 0] };

export type PureColor = keyof typeof PURE;

export interface Patch {
    share: number;
    x: number;
    y: number;
}

/** It runs in the page, which can decode a PNG. */
export async function measureColors(png: string): Promise<Record<PureColor, Patch>> {
    const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob());
    const { width, height } = image;
    const context = new OffscreenCanvas(width, height).getContext('2d');
    context?.drawImage(image, 0, 0);
    const pixels = context?.getImageData(0, 0, width, height).data ?? [];
    const measure = (...wanted: number[]) => {
        let [count, x, y] = [0, 0, 0];
        for (let i = 0; i < width * height; i++) {
            if (
                !wanted.every((isOn, channel) =>
                    isOn ? pixels[4 * i + channel] > 190 : pixels[4 * i + channel] < 75,
                )
            )
                continue;
            [count, x, y] = [count + 1, x + (i % width), y + i / width];
        }
        return { share: count / (width * height), x: x / count / width, y: y / count / height };
    };
    return {
        magenta: measure(1, 0, 1),
        green: measure(0, 1, 0),
        blue: measure(0, 0, 1),
        yellow: measure(1, 1, 0),
    };
}
