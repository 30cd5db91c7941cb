import { element, row, setText } from '../dom';

export interface TableSpec<T> {
    key(item: T): string;
    cells(item: T): string[];
    isFaded?(item: T): boolean;
    hasNoActions?(item: T): boolean;
    actions?: Record<string, (item: T) => void>;
}

/** Rows last as long as their items, so that a refresh never takes a button from under a click. */
export class LiveTable<T> {
    private readonly rows = new Map<string, { item: T; row: HTMLTableRowElement }>();

    constructor(
        private readonly body: HTMLElement,
        private readonly spec: TableSpec<T>,
    ) {}

    /** The item under the pointer. */
    get pointedAt(): T | undefined {
        return [...this.rows.values()].find((entry) => entry.row.matches(':hover'))?.item;
    }

    clear(): void {
        this.update([]);
    }

    update(items: T[]): void {
        const wanted = new Map(items.map((item) => [this.spec.key(item), item]));
        for (const [key, entry] of this.rows) {
            if (wanted.has(key)) continue;
            entry.row.remove();
            this.rows.delete(key);
        }
        for (const [key, item] of wanted) {
            const entry = this.rows.get(key) ?? this.addRow(key, item);
            entry.item = item;
            entry.row.classList.toggle('faded', this.spec.isFaded?.(item) ?? false);
            this.spec
                .cells(item)
                .forEach((text, i) => setText(entry.row.cells[i], (entry.row.cells[i].title = text)));
        }
    }

    private addRow(key: string, item: T) {
        const buttons = Object.entries(this.spec.hasNoActions?.(item) ? {} : (this.spec.actions ?? {})).map(
            ([label, act]) =>
                // By a double click's second half, the next row may have moved under the pointer.
                Object.assign(element('button', '', label), {
                    onclick: ({ detail }: MouseEvent) => (detail > 1 ? undefined : act(entry.item)),
                }),
        );
        const entry = { item, row: row(...this.spec.cells(item), element('span', 'actions', ...buttons)) };
        this.rows.set(key, entry);
        this.body.append(entry.row);
        return entry;
    }
}
