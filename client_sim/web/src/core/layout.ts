// C types as wasm32 lays them out, and the memory that holds them.

export interface Type<T> {
    size: number;
    align: number;
    read(heap: Heap, at: number): T;
    write(heap: Heap, at: number, value: T): void;
}

export type Value<T> = T extends Type<infer V> ? V : never;

export interface Allocator {
    memory: WebAssembly.Memory;
    malloc(size: number): number;
    free(pointer: number): void;
}

export class Heap {
    private cachedView = new DataView(new ArrayBuffer(0));
    private buffer = new ArrayBuffer(0);
    private readonly temporaries: number[] = [];

    constructor(private readonly allocator: Allocator) {}

    get view(): DataView {
        // Memory that grows detaches the old buffer.
        if (this.buffer.byteLength === 0)
            this.cachedView = new DataView((this.buffer = this.allocator.memory.buffer));
        return this.cachedView;
    }

    bytes(at: number, size?: number): Uint8Array<ArrayBuffer> {
        return new Uint8Array(this.allocator.memory.buffer, at >>> 0, size);
    }

    /** What `work` allocates is freed when it returns. */
    scope<T>(work: () => T): T {
        const mark = this.temporaries.length;
        try {
            return work();
        } finally {
            for (const pointer of this.temporaries.splice(mark)) this.allocator.free(pointer);
        }
    }

    allocate(size: number): number {
        const pointer = this.allocator.malloc(Math.max(size, 1)) >>> 0;
        if (!pointer) throw new Error('out of memory');
        this.temporaries.push(pointer);
        this.bytes(pointer, size).fill(0);
        return pointer;
    }

    /** Members of a struct that are not given are left zero. */
    put<T>(type: Type<T>, value: Partial<NoInfer<T>>): number {
        const pointer = this.allocate(type.size);
        type.write(this, pointer, value as T);
        return pointer;
    }

    putBytes(bytes: Uint8Array): number {
        const pointer = this.allocate(bytes.length);
        this.bytes(pointer).set(bytes);
        return pointer;
    }

    putText(text: string): number {
        return this.putBytes(new TextEncoder().encode(`${text}\0`));
    }

    text(pointer: number): string {
        const rest = this.bytes(pointer);
        return pointer ? decoder.decode(rest.subarray(0, rest.indexOf(0))) : '';
    }
}

const decoder = new TextDecoder();

function scalar<T>(size: number, read: Type<T>['read'], write: Type<T>['write']): Type<T> {
    return { size, align: size, read, write };
}

export const u32 = scalar<number>(
    4,
    (heap, at) => heap.view.getUint32(at, true),
    (heap, at, value) => heap.view.setUint32(at, value, true),
);
export const i32 = scalar<number>(
    4,
    (heap, at) => heap.view.getInt32(at, true),
    (heap, at, value) => heap.view.setInt32(at, value, true),
);
export const f64 = scalar<number>(
    8,
    (heap, at) => heap.view.getFloat64(at, true),
    (heap, at, value) => heap.view.setFloat64(at, value, true),
);
/** Exact below 2^53, as ids and counters are. */
export const u64 = scalar<number>(
    8,
    (heap, at) => u32.read(heap, at) + u32.read(heap, at + 4) * 2 ** 32,
    (heap, at, value) => heap.view.setBigUint64(at, BigInt(value), true),
);
export const text = scalar<string>(
    4,
    (heap, at) => heap.text(u32.read(heap, at)),
    (heap, at, value) => u32.write(heap, at, heap.putText(value)),
);

export function bytes(size: number): Type<Uint8Array> {
    return scalar<Uint8Array>(
        4,
        (heap, at) => heap.bytes(u32.read(heap, at), size).slice(),
        (heap, at, value) => u32.write(heap, at, heap.putBytes(value)),
    );
}

export function array<T>(item: Type<T>, length: number): Type<T[]> {
    return {
        size: item.size * length,
        align: item.align,
        read: (heap, at) => Array.from({ length }, (_, i) => item.read(heap, at + i * item.size)),
        write: (heap, at, values) =>
            values.forEach((value, i) => item.write(heap, at + i * item.size, value)),
    };
}

type Fields<T> = { [Name in keyof T]: Type<T[Name]> };

interface Struct<T> extends Type<T> {
    offsets: Record<string, number>;
}

export function struct<T extends object>(fields: Fields<T>, start = 0): Struct<T> {
    const roundUp = (size: number, align: number) => Math.ceil(size / align) * align;
    let end = start;
    const members = (Object.keys(fields) as (keyof T)[]).map((name) => {
        const type = fields[name];
        end = roundUp(end, type.align) + type.size;
        return { name, type, offset: end - type.size };
    });
    const align = Math.max(...members.map(({ type }) => type.align));
    return {
        size: roundUp(end, align),
        align,
        offsets: Object.fromEntries(members.map(({ name, offset }) => [name, offset])),
        read(heap, at) {
            const value = {} as T;
            for (const { name, type, offset } of members) value[name] = type.read(heap, at + offset);
            return value;
        },
        write(heap, at, value) {
            for (const { name, type, offset } of members) {
                const member = value[name];
                if (member !== undefined) type.write(heap, at + offset, member);
            }
        },
    };
}

/** A struct that begins with its own size, and so stays valid as grapnel.h grows. */
export function sized<T extends object>(fields: Fields<T>): Struct<T> {
    const plain = struct(fields, u32.size);
    return {
        ...plain,
        write(heap, at, value) {
            u32.write(heap, at, plain.size);
            plain.write(heap, at, value);
        },
    };
}
