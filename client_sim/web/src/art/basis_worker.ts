// Basis Universal's decoder makes code from text. The page's policy forbids that, and a worker that comes from a
// blob shares the page's. This one has a policy of its own, which allows that and nothing else.
addEventListener('message', ({ data }: MessageEvent<string>) => void (0, eval)(data), { once: true });
