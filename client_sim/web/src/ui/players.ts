// Names over heads, the teams, and the scoreboard.
import { Vector3 } from 'three';
import { byId, element, resize, row, setText, setTexts } from '../dom';
import type { Frame, Player } from '../messages';
import { playerColor, teamColor, teamName } from '../palette';
import { pin, type Project } from './hud';

const TAGS_MAX = 12;

export function coloredName(id: number, name: string): HTMLElement {
    const made = element('bdi', 'name', name);
    if (id) made.style.color = playerColor(id).getStyle();
    return made;
}

export class NameTags {
    private readonly tags = Array.from({ length: TAGS_MAX }, () => element('div', 'tag pinned'));

    constructor(private readonly project: Project) {
        byId('tags').append(...this.tags);
    }

    update({ players, standings, subject, camera, tuning }: Frame): void {
        const range = (player: Player) => new Vector3().copy(player.position).distanceTo(camera.position);
        const shown = players
            .filter((player) => player.inSight && player.id !== subject?.id && this.project(player.position))
            .sort((a, b) => range(a) - range(b));
        this.tags.forEach((tag, i) => {
            const player = shown.at(i);
            pin(
                tag,
                player && this.project(new Vector3(0, player.halfSize.y + 0.25, 0).add(player.position)),
            );
            if (!player) return;
            setText(tag, player.name);
            tag.classList.toggle(
                'bot',
                standings.some(({ id, bot }) => bot && id === player.id),
            );
            tag.style.setProperty('--color', playerColor(player.id).getStyle());
            tag.style.setProperty('--health', `${(100 * player.health) / tuning.healthMax}%`);
        });
    }
}

function teamsOf(standings: Frame['standings']): number[] {
    return [...new Set(standings.map(({ team }) => team))].sort((a, b) => a - b);
}

/** Each team, with how many it has. */
export function showTeams({ standings, subject }: Frame): void {
    const teams = teamsOf(standings).filter(Boolean);
    resize(byId('teams'), teams.length, () =>
        element('li', '', element('bdi', ''), element('span', '')),
    ).forEach((item, i) => {
        setTexts(item, teamName(teams[i]), `×${standings.filter(({ team }) => team === teams[i]).length}`);
        item.style.setProperty('--color', teamColor(teams[i]).getStyle());
        item.classList.toggle('own', teams[i] === subject?.team);
    });
}

/** Everyone in the room. The subject's row stays in sight, and the wheel scrolls the rest. */
export class Scoreboard {
    private shown = '';

    constructor() {
        addEventListener('wheel', ({ deltaY }) => byId('scores').scrollBy(0, deltaY), { passive: true });
    }

    show({ standings, subject }: Frame, levelName: string): void {
        const content = JSON.stringify([standings, subject?.id, levelName]);
        if (content === this.shown) return;
        this.shown = content;
        const count = standings.length;
        setText(byId('scores-title'), `${levelName} · ${count} ${count === 1 ? 'player' : 'players'}`);
        const ranked = [...standings].sort((a, b) => b.score - a.score || a.id - b.id);
        const rows = teamsOf(standings).flatMap((team) => {
            const members = ranked.filter((standing) => standing.team === team);
            const lines = members.map(({ id, name, score, bot }, rank) => {
                const made = row(String(rank + 1), coloredName(id, name), String(score));
                made.classList.toggle('own', id === subject?.id);
                made.classList.toggle('bot', bot !== 0);
                return made;
            });
            if (!team) return lines;
            const heading = row(
                '',
                element('bdi', '', teamName(team)),
                String(members.reduce((sum, { score }) => sum + score, 0)),
            );
            heading.className = 'team';
            heading.style.setProperty('--color', teamColor(team).getStyle());
            return [heading, ...lines];
        });
        byId('scores-rows').replaceChildren(...rows);
    }
}
