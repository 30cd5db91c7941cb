import { byId, element, row } from '../dom';
import { BINDINGS, type Situation } from '../input/bindings';

const TITLES = { foot: 'On foot', flight: 'In the air', watching: 'Watching', always: 'At any time' };

let shown: Situation | undefined;

export function showHelpFor(situation: Situation): void {
    if (situation === shown) return;
    shown = situation;
    const rows = [situation, 'always' as const].flatMap((section) => [
        element('tr', '', ...[TITLES[section], 'Keys', 'Gamepad'].map((title) => element('th', '', title))),
        ...BINDINGS[section].map(({ what, keys, pad }) => row(what, element('kbd', '', keys), pad)),
    ]);
    byId('help-rows').replaceChildren(...rows);
}
