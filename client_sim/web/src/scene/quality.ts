export interface Quality {
    antialias: boolean;
    pixelRatioMax: number;
    /** 0 for no shadows. */
    shadowSize: number;
}

const QUALITIES = new Map<string, Quality>([
    ['high', { antialias: true, pixelRatioMax: 2, shadowSize: 2048 }],
    ['medium', { antialias: false, pixelRatioMax: 1, shadowSize: 1024 }],
    ['low', { antialias: false, pixelRatioMax: 0.6, shadowSize: 0 }],
]);

function hasGraphicsCard(): boolean {
    const probe = document.createElement('canvas').getContext('webgl2');
    const details = probe?.getExtension('WEBGL_debug_renderer_info');
    const renderer = details ? String(probe?.getParameter(details.UNMASKED_RENDERER_WEBGL)) : '';
    return !/swiftshader|llvmpipe|software|basic render/i.test(renderer);
}

/** Any other name chooses by the hardware. */
export function qualityNamed(name: string): Quality {
    return QUALITIES.get(name) ?? qualityNamed(hasGraphicsCard() ? 'high' : 'medium');
}
