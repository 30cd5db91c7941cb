/** Whether nobody on the network can pose as that server, or change the page that came from it. */
export function isConfidential({ protocol, hostname }: URL): boolean {
    return ['https:', 'wss:'].includes(protocol) || /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

/** A link's token comes in the fragment, which no server or proxy sees. It leaves the address bar at once. */
export function takeToken(): string | undefined {
    const token = new URLSearchParams(location.hash.slice(1)).get('token') ?? undefined;
    if (token) history.replaceState(null, '', location.pathname + location.search);
    return token;
}
