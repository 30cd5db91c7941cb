import { byId, element, row } from '../dom';
import { bindingsFor } from '../input/bindings';
import { controlsOf, situationOf } from '../input/steering';
import type { Frame } from '../messages';

const TITLES = { foot: 'On foot', flight: 'In the air', watching: 'Watching', always: 'At any time' };

let shown = '';

export function showHelpFor(frame: Frame): void {
    if (controlsOf(frame) === shown) return;
    shown = controlsOf(frame);
    const rows = [situationOf(frame), 'always' as const].flatMap((section) => [
        element('tr', '', ...[TITLES[section], 'Keys', 'Gamepad'].map((title) => element('th', '', title))),
        ...bindingsFor(section, frame.buttons).map(({ what, keys, pad }) =>
            row(what, element('kbd', '', keys), pad),
        ),
    ]);
    byId('help-rows').replaceChildren(...rows);
}
