// Text goes into the pages only as text nodes, so that nothing a player types is ever markup.

export function byId(id: string): HTMLElement;
export function byId<T extends HTMLElement>(id: string, type: new () => T): T;
export function byId(id: string, type = HTMLElement): HTMLElement {
    const found = document.getElementById(id);
    if (!(found instanceof type)) throw new Error(`the page lacks #${id}`);
    return found;
}

export function element<Tag extends keyof HTMLElementTagNameMap>(
    tag: Tag,
    className: string,
    ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
    const made = document.createElement(tag);
    if (className) made.className = className;
    made.append(...children);
    return made;
}

export function row(...cells: (Node | string)[]): HTMLTableRowElement {
    return element('tr', '', ...cells.map((cell) => element('td', '', cell)));
}

/** Leaves it alone when nothing changed, which spares a layout. */
export function setText(target: HTMLElement, text: string): void {
    if (target.textContent !== text) target.textContent = text;
}

export function onSubmit(form: HTMLElement, handle: () => void): void {
    form.addEventListener('submit', (event) => {
        event.preventDefault();
        handle();
    });
}

/** Gives a list that many children, making any that it lacks, and returns them. */
export function resize(list: HTMLElement, count: number, make: () => HTMLElement): HTMLElement[] {
    while (list.childElementCount > count) list.lastElementChild?.remove();
    while (list.childElementCount < count) list.append(make());
    return [...list.children] as HTMLElement[];
}

/** Of the element's children, in turn. */
export function setTexts(target: HTMLElement, ...texts: string[]): void {
    texts.forEach((text, i) => setText(target.children[i] as HTMLElement, text));
}
