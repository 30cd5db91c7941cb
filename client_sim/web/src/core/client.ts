// A gn_client. grapnel.h has the contract of each call.
import { instantiate, type Exports } from './instance';
import { array, f64, u64, type Heap, type Type } from './layout';
import type { Socket } from './socket';
import * as structs from './structs';
import {
    State,
    type Button,
    type Controls,
    type Kind,
    type ModeValue,
    type Options,
    type Triangles,
    type Vec3,
    type Volume,
    type Weapon,
} from './types';

export class Client {
    private constructor(
        private readonly c: Exports,
        private readonly heap: Heap,
        private readonly self: number,
        private readonly socket?: Socket,
    ) {
        if (!self) throw new Error('out of memory');
    }

    static connect(module: WebAssembly.Module, url: string, options: Options): Client {
        const { c, heap, socket } = instantiate(module, url);
        return new Client(
            c,
            heap,
            heap.scope(() => c.web_connect(heap.put(structs.options, options))),
            socket,
        );
    }

    static openReplay(module: WebAssembly.Module, pieces: Uint8Array[]): Client {
        const { c, heap } = instantiate(module);
        const open = () => {
            const size = pieces.reduce((sum, piece) => sum + piece.length, 0);
            const start = heap.allocate(size);
            let at = start;
            for (const piece of pieces) {
                heap.bytes(at).set(piece);
                at += piece.length;
            }
            return c.gn_replay_open(start, size);
        };
        return new Client(c, heap, heap.scope(open));
    }

    /** Calls a getter with a struct to fill. */
    private fetch<T>(type: Type<T>, getter: (pointer: number) => number): T | undefined {
        return this.heap.scope(() => {
            const pointer = this.heap.put(type, {});
            return getter(pointer) ? type.read(this.heap, pointer) : undefined;
        });
    }

    private point(point: Vec3): number {
        return this.heap.put(structs.vec3, point);
    }

    destroy = () => this.c.gn_client_destroy(this.self);
    state = () => this.c.gn_client_state(this.self);
    closeReason = () => this.c.gn_client_close_reason(this.self);
    message = () => this.heap.text(this.c.gn_client_status_text(this.self));

    transport = () => this.socket?.name ?? '';

    update(now: number): void {
        if (this.state() === State.Playing) this.socket?.upgradeIfReady();
        this.c.gn_client_update(this.self, now);
    }

    nextUpdate = () => this.c.gn_client_next_update(this.self);
    playerId = () => Number(this.c.gn_client_player_id(this.self));
    playerName = (id: number) => this.heap.text(this.c.gn_client_player_name(this.self, BigInt(id)));
    levelName = () => this.heap.text(this.c.gn_client_level_name(this.self));
    levelHash = () => this.c.gn_client_level_hash(this.self);
    wantedLevel = () => this.heap.text(this.c.gn_client_wanted_level(this.self));
    art = () => this.heap.text(this.c.gn_client_art(this.self));
    serverProblem = () => this.heap.text(this.c.gn_client_server_problem(this.self));
    replayDuration = () => this.c.gn_replay_duration(this.self);
    replayPosition = () => this.c.gn_replay_position(this.self);
    seek = (seconds: number) => this.c.gn_replay_seek(this.self, seconds);
    setSpeed = (speed: number) => this.c.gn_replay_set_speed(this.self, speed);

    giveLevel(bytes: Uint8Array | undefined): void {
        this.heap.scope(() =>
            this.c.gn_client_give_level(this.self, bytes ? this.heap.putBytes(bytes) : 0, bytes?.length ?? 0),
        );
    }

    setControls(controls: Controls): void {
        this.heap.scope(() =>
            this.c.gn_client_set_controls(this.self, this.heap.put(structs.controls, controls)),
        );
    }

    list(kind: Kind): number[] {
        return this.ids((out, capacity) => this.c.gn_client_list(this.self, kind, out, capacity));
    }

    everyone(): number[] {
        return this.ids((out, capacity) => this.c.gn_client_list_everyone(this.self, out, capacity));
    }

    private ids(write: (out: number, capacity: number) => number): number[] {
        return this.heap.scope(() => {
            const ids = array(u64, write(0, 0));
            const pointer = this.heap.allocate(ids.size);
            write(pointer, ids.size / u64.size);
            return ids.read(this.heap, pointer);
        });
    }

    standing(id: number) {
        return this.fetch(structs.standing, (out) =>
            this.c.gn_client_get_standing(this.self, BigInt(id), out),
        );
    }

    body(id: number) {
        return this.fetch(structs.body, (out) => this.c.gn_client_get_body(this.self, BigInt(id), out));
    }

    player(id: number) {
        return this.fetch(structs.player, (out) => this.c.gn_client_get_player(this.self, BigInt(id), out));
    }

    rope(id: number, hand: number) {
        return this.fetch(structs.rope, (out) => this.c.gn_client_get_rope(this.self, BigInt(id), hand, out));
    }

    findHook(yaw: number, pitch: number) {
        return this.fetch(structs.hit, (out) => this.c.gn_client_find_hook(this.self, yaw, pitch, out));
    }

    castRay(from: Vec3, to: Vec3) {
        return this.fetch(structs.hit, (out) =>
            this.c.gn_client_cast_ray(this.self, this.point(from), this.point(to), out),
        );
    }

    pollEvent() {
        return this.fetch(structs.event, (out) => this.c.gn_client_poll_event(this.self, out));
    }

    stats() {
        return this.heap.scope(() => {
            const pointer = this.heap.put(structs.stats, {});
            this.c.gn_client_get_stats(this.self, pointer);
            return structs.stats.read(this.heap, pointer);
        });
    }

    /** An empty level's are all zero. */
    bounds(): { min: Vec3; max: Vec3 } {
        return this.heap.scope(() => {
            const [min, max] = [this.heap.allocate(structs.vec3.size), this.heap.allocate(structs.vec3.size)];
            this.c.gn_client_get_bounds(this.self, min, max);
            return { min: structs.vec3.read(this.heap, min), max: structs.vec3.read(this.heap, max) };
        });
    }

    triangles(id: number): Triangles {
        return this.heap.scope(() => {
            const count = this.c.gn_client_get_triangles(this.self, BigInt(id), 0, 0, 0, 0);
            const [corners, surfaces] = [this.heap.allocate(36 * count), this.heap.allocate(4 * count)];
            this.c.gn_client_get_triangles(this.self, BigInt(id), 0, corners, surfaces, count);
            return {
                corners: new Float32Array(this.heap.bytes(corners, 36 * count).slice().buffer),
                surfaces: new Uint32Array(this.heap.bytes(surfaces, 4 * count).slice().buffer),
            };
        });
    }

    tuning(key: string): number {
        return this.heap.scope(() => this.c.gn_client_tuning(this.self, this.heap.putText(key)));
    }

    kind(name: string): Kind {
        return this.heap.scope(() => this.c.gn_client_kind(this.self, this.heap.putText(name)));
    }

    kindName = (kind: Kind) => this.heap.text(this.c.gn_client_kind_name(this.self, kind));

    fieldNames(kind: Kind): string[] {
        const names: string[] = [];
        for (;;) {
            const name = this.heap.text(this.c.gn_client_field_name(this.self, kind, names.length));
            if (!name) return names;
            names.push(name);
        }
    }

    /** The numbers of a field such as "dash.wait": one, three for a vector, or none if it is not known here. */
    field(id: number, name: string): number[] {
        return this.heap.scope(() => {
            const read = (values: number, capacity: number) =>
                this.c.gn_client_get_field(this.self, BigInt(id), this.heap.putText(name), values, capacity);
            const count = read(0, 0);
            const pointer = this.heap.allocate(count * f64.size);
            read(pointer, count);
            return array(f64, count).read(this.heap, pointer);
        });
    }

    /** Its bit in the controls, or 0. */
    button(name: string): number {
        return this.heap.scope(() => this.c.gn_client_button(this.self, this.heap.putText(name)) >>> 0);
    }

    /** Calls a getter for each number from 0, until it has no more. */
    private fetchAll<T>(type: Type<T>, getter: (index: number, pointer: number) => number): T[] {
        const all: T[] = [];
        for (let next; (next = this.fetch(type, (out) => getter(all.length, out)));) all.push(next);
        return all;
    }

    /** Those that the game declares have a label. */
    buttons(): Button[] {
        return this.fetchAll(structs.button, (index, out) =>
            this.c.gn_client_get_button(this.self, index, out),
        );
    }

    weapons(): Weapon[] {
        return this.fetchAll(structs.weapon, (index, out) =>
            this.c.gn_client_get_weapon(this.self, index, out),
        );
    }

    volumes(): Volume[] {
        return this.fetchAll(structs.volume, (index, out) =>
            this.c.gn_client_get_volume(this.self, index, out),
        );
    }

    rename(name: string): boolean {
        return this.heap.scope(() => this.c.gn_client_rename(this.self, this.heap.putText(name)) !== 0);
    }

    say(line: string): boolean {
        return this.heap.scope(() => this.c.gn_client_say(this.self, this.heap.putText(line)) !== 0);
    }

    send(name: string, text: string): boolean {
        return this.heap.scope(
            () => this.c.gn_client_send(this.self, this.heap.putText(name), this.heap.putText(text)) !== 0,
        );
    }

    value(id: number, name: string) {
        return this.fetch(structs.value, (out) =>
            this.c.gn_client_get_value(this.self, BigInt(id), this.heap.putText(name), out),
        );
    }

    /** A player's, or with 0, the room's. */
    values(id: number): ModeValue[] {
        return this.fetchAll(structs.value, (index, out) =>
            this.c.gn_client_get_value_at(this.self, BigInt(id), index, out),
        );
    }

    watch(id: number, position: Vec3): void {
        this.heap.scope(() => this.c.gn_client_watch(this.self, BigInt(id), this.point(position)));
    }

    setLink(link: { roundTrip: number; loss: number }): void {
        this.heap.scope(() =>
            this.c.gn_client_set_link_conditions(this.self, this.heap.put(structs.linkConditions, link)),
        );
    }
}
