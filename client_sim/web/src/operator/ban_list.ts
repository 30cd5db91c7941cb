// The bans, newest first, a page at a time.
import { byId, setText } from '../dom';
import type { Ban } from './api';
import { LiveTable } from './live_table';

const PAGE_SIZE = 50;

export function banTarget(ban: Ban): string {
    return ban.player_id ?? ban.address ?? '';
}

export class BanList {
    private readonly search = byId('bans-search', HTMLInputElement);
    private readonly table: LiveTable<Ban>;
    private bans: Ban[] = [];
    private page = 0;
    private shown = '';

    constructor(unban: (ban: Ban) => void) {
        this.table = new LiveTable<Ban>(byId('bans'), {
            key: (ban) => JSON.stringify([ban.player_id, ban.address]),
            cells: (ban) => [
                ban.name ?? '',
                banTarget(ban),
                ban.reason ?? '',
                ban.expires ? new Date(1000 * ban.expires).toLocaleString() : 'never',
            ],
            actions: { Unban: unban },
        });
        this.search.oninput = () => this.turnTo(0);
        byId('bans-newer').onclick = () => this.turnTo(this.page - 1);
        byId('bans-older').onclick = () => this.turnTo(this.page + 1);
    }

    update(bans: Ban[]): void {
        this.bans = bans.sort((a, b) => (b.created ?? 0) - (a.created ?? 0));
        this.turnTo(this.page);
    }

    private turnTo(page: number): void {
        const wanted = this.search.value.trim().toLowerCase();
        const found = this.bans.filter((ban) =>
            [ban.name, banTarget(ban), ban.reason].some((text) => text?.toLowerCase().includes(wanted)),
        );
        const last = Math.max(Math.ceil(found.length / PAGE_SIZE) - 1, 0);
        this.page = Math.min(Math.max(page, 0), last);
        const first = this.page * PAGE_SIZE;
        const listed = found.slice(first, first + PAGE_SIZE);
        setText(
            byId('bans-title'),
            found.length ? `Bans (${first + 1} to ${first + listed.length} of ${found.length})` : 'Bans',
        );
        byId('bans-newer', HTMLButtonElement).disabled = this.page === 0;
        byId('bans-older', HTMLButtonElement).disabled = this.page === last;
        // A table adds rows only at its end.
        const order = listed.map(banTarget).join();
        if (order !== this.shown) this.table.clear();
        this.shown = order;
        this.table.update(listed);
    }
}
