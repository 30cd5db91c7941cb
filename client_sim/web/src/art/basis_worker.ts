// Basis Universal's decoder makes code from text. The page's policy forbids that, and a worker that comes from a
// blob shares the page's. This one has a policy of its own, which allows that and nothing else.
declare function importScripts(url: string): void;

importScripts(decodeURIComponent(location.search.slice(1)));
