// The score, the news of the flags, and the choice of class.
const NEWS_MILLISECONDS = 4000;

/** @param {import('./grapnel').Grapnel} grapnel */
export default function (grapnel) {
    /** @param {HTMLElement} parent @param {string} tag @param {string} className */
    const add = (parent, tag, className) => parent.appendChild(Object.assign(document.createElement(tag), { className }));

    const board = add(grapnel.root, 'div', 'skyline-score');
    const scores = ['_red', '_blue'].map((value, i) => {
        const shown = add(board, 'b', '');
        shown.style.background = grapnel.teamColor(i + 1);
        return { value, shown };
    });

    const news = add(grapnel.root, 'p', 'skyline-news');
    grapnel.on('message', ({ text }) => {
        news.textContent = text;
        news.animate([{ opacity: 1 }, { opacity: 1, offset: 0.8 }, { opacity: 0 }], NEWS_MILLISECONDS);
    });

    const picker = add(grapnel.root, 'div', 'skyline-classes');
    const choices = ['scout', 'heavy'].map((name, i) => {
        const button = add(picker, 'button', '');
        button.textContent = `${i + 1} ${name}`;
        button.onclick = () => grapnel.send('class', name);
        return { name, button };
    });

    grapnel.onFrame(({ me, spectating, values, myValues }) => {
        for (const { value, shown } of scores) shown.textContent = String(values[value] ?? 0);
        picker.hidden = spectating || !(me?.health === 0 || values.banner);
        for (const { name, button } of choices)
            button.ariaPressed = String(name === (myValues._wanted ?? myValues._character));
    });
}
