// One instance of grapnel.wasm. Pointers are numbers, 64-bit integers are bigints, and a struct that C passes
// by value goes as a pointer.
import { Heap, type Allocator } from './layout';
import { Socket } from './socket';
import type { CloseReason, Kind, State } from './types';

type Pointer = number;

export interface Exports extends Allocator {
    _initialize(): void;
    lua_unwindable(callee: Pointer, lua: Pointer, data: Pointer): void;
    web_connect(options: Pointer): Pointer;
    gn_client_destroy(client: Pointer): void;
    gn_client_state(client: Pointer): State;
    gn_client_close_reason(client: Pointer): CloseReason;
    gn_client_status_text(client: Pointer): Pointer;
    gn_client_wanted_level(client: Pointer): Pointer;
    gn_client_art(client: Pointer): Pointer;
    gn_client_server_problem(client: Pointer): Pointer;
    gn_client_give_level(client: Pointer, bytes: Pointer, size: number): number;

    gn_client_set_controls(client: Pointer, controls: Pointer): void;
    gn_client_update(client: Pointer, now: number): void;
    gn_client_next_update(client: Pointer): number;
    gn_client_player_id(client: Pointer): bigint;
    gn_client_player_name(client: Pointer, id: bigint): Pointer;
    gn_client_list(client: Pointer, kind: Kind, ids: Pointer, capacity: number): number;
    gn_client_list_everyone(client: Pointer, ids: Pointer, capacity: number): number;
    gn_client_get_standing(client: Pointer, id: bigint, standing: Pointer): number;
    gn_client_get_body(client: Pointer, id: bigint, body: Pointer): number;
    gn_client_get_player(client: Pointer, id: bigint, player: Pointer): number;
    gn_client_get_rope(client: Pointer, id: bigint, hand: number, rope: Pointer): number;
    gn_client_get_weapon(client: Pointer, index: number, weapon: Pointer): number;
    gn_client_get_bounds(client: Pointer, min: Pointer, max: Pointer): number;
    gn_client_tuning(client: Pointer, key: Pointer): number;
    gn_client_kind(client: Pointer, name: Pointer): Kind;
    gn_client_kind_name(client: Pointer, kind: Kind): Pointer;
    gn_client_field_name(client: Pointer, kind: Kind, index: number): Pointer;
    gn_client_get_field(
        client: Pointer,
        id: bigint,
        name: Pointer,
        values: Pointer,
        capacity: number,
    ): number;
    gn_client_button(client: Pointer, name: Pointer): number;
    gn_client_get_button(client: Pointer, index: number, button: Pointer): number;
    gn_client_level_name(client: Pointer): Pointer;
    gn_client_level_hash(client: Pointer): bigint;
    gn_client_get_triangles(
        client: Pointer,
        id: bigint,
        first: number,
        corners: Pointer,
        surfaces: Pointer,
        capacity: number,
    ): number;
    gn_client_get_volume(client: Pointer, index: number, volume: Pointer): number;
    gn_client_find_hook(client: Pointer, yaw: number, pitch: number, hit: Pointer): number;
    gn_client_cast_ray(client: Pointer, from: Pointer, to: Pointer, hit: Pointer): number;
    gn_client_poll_event(client: Pointer, event: Pointer): number;
    gn_client_say(client: Pointer, text: Pointer): number;
    gn_client_rename(client: Pointer, name: Pointer): number;
    gn_client_send(client: Pointer, name: Pointer, text: Pointer): number;
    gn_client_get_value(client: Pointer, id: bigint, name: Pointer, value: Pointer): number;
    gn_client_get_value_at(client: Pointer, id: bigint, index: number, value: Pointer): number;
    gn_client_watch(client: Pointer, id: bigint, position: Pointer): void;
    gn_client_get_stats(client: Pointer, stats: Pointer): void;
    gn_client_set_link_conditions(client: Pointer, conditions: Pointer): void;
    gn_replay_open(bytes: Pointer, size: number): Pointer;
    gn_replay_duration(client: Pointer): number;
    gn_replay_position(client: Pointer): number;
    gn_replay_seek(client: Pointer, seconds: number): void;
    gn_replay_set_speed(client: Pointer, speed: number): void;
}

const WASI_NO_SUCH_FILE = 8;
const LUA_ERROR = new Error('an error in Lua');

/** WebAssembly memory never shrinks, so each client has an instance of its own, which goes when it does. */
export function instantiate(
    module: WebAssembly.Module,
    socketUrl = '',
): { c: Exports; heap: Heap; socket: Socket } {
    const socket = new Socket(socketUrl, (): Heap => heap);
    // The C library links calls for files. It has none, and at its start it looks for some.
    const system = WebAssembly.Module.imports(module).map(
        ({ name }) => [name, () => WASI_NO_SUCH_FILE] as const,
    );
    const instance = new WebAssembly.Instance(module, {
        wasi_snapshot_preview1: Object.fromEntries(system),
        socket: socket.imports,
        // WebAssembly has no longjmp, so a game's errors unwind through JavaScript.
        lua: {
            try(callee: Pointer, lua: Pointer, data: Pointer): void {
                try {
                    c.lua_unwindable(callee, lua, data);
                } catch (thrown) {
                    if (thrown !== LUA_ERROR) throw thrown;
                }
            },
            throw(): never {
                throw LUA_ERROR;
            },
        },
    });
    const c = instance.exports as unknown as Exports;
    const heap = new Heap(c);
    c._initialize();
    return { c, heap, socket };
}
