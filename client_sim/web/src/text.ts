/** The library's messages are phrases. */
export function sentence(phrase: string): string {
    return phrase && `${phrase.charAt(0).toUpperCase()}${phrase.slice(1)}.`;
}

/** The server's limits, in bytes of UTF-8, which a box's `maxlength` does not count. */
export const BYTES_MAX = { name: 31, line: 200, password: 127, banReason: 127 };

/** What to say of a text that would not arrive whole. Empty if it fits. */
export function tooLong(text: string, bytesMax: number): string {
    const { read } = new TextEncoder().encodeInto(text, new Uint8Array(bytesMax));
    const over = Array.from(text.slice(read)).length;
    return over ? `That is ${over} ${over === 1 ? 'letter' : 'letters'} too long.` : '';
}

/** It says so in `note` as the person types. Returns a check for when they submit. */
export function limitText(box: HTMLInputElement, note: HTMLElement, bytesMax: number): () => boolean {
    const check = () => !(note.textContent = tooLong(box.value, bytesMax));
    box.addEventListener('input', check);
    return check;
}
