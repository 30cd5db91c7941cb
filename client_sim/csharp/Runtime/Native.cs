// The functions of grapnel.h. Every argument is passed as it lies in memory, so no call allocates.
using System;
using System.Runtime.InteropServices;

namespace Grapnel
{
    static unsafe class Native
    {
        const string Library = "grapnel";
        public const CallingConvention C = CallingConvention.Cdecl;

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr gn_level_cache_create();
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr gn_level_cache_open(byte[] saved, byte[] installed);
        [DllImport(Library, CallingConvention = C)]
        public static extern Utf8Text gn_client_wanted_level(IntPtr client);
        [DllImport(Library, CallingConvention = C)] [return: MarshalAs(UnmanagedType.U1)]
        public static extern bool gn_client_give_level(IntPtr client, byte[] bytes, UIntPtr size);
        [DllImport(Library, CallingConvention = C)]
        public static extern Utf8Text gn_client_art(IntPtr client);
        [DllImport(Library, CallingConvention = C)]
        public static extern Utf8Text gn_client_server_problem(IntPtr client);
        [DllImport(Library, CallingConvention = C)] [return: MarshalAs(UnmanagedType.U1)]
        public static extern bool gn_client_rename(IntPtr client, byte[] name);
        [DllImport(Library, CallingConvention = C)] [return: MarshalAs(UnmanagedType.U1)]
        public static extern bool gn_client_get_weapon(IntPtr client, uint index, Weapon* weapon);
        [DllImport(Library, CallingConvention = C)]
        public static extern void gn_level_cache_destroy(IntPtr cache);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr gn_client_connect(byte[] address, NativeClientOptions* options);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr gn_client_create(
            NativeTransport* transport, NativeClientOptions* options);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr gn_client_create_offline(
            byte[] level, UIntPtr size, NativeClientOptions* options);
        [DllImport(Library, CallingConvention = C)] [return: MarshalAs(UnmanagedType.U1)]
        public static extern bool gn_address_is_valid(byte[] address);
        [DllImport(Library, CallingConvention = C)]
        public static extern void gn_client_destroy(IntPtr client);
        [DllImport(Library, CallingConvention = C)]
        public static extern ClientState gn_client_state(IntPtr client);
        [DllImport(Library, CallingConvention = C)]
        public static extern CloseReason gn_client_close_reason(IntPtr client);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr gn_client_status_text(IntPtr client);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr gn_close_reason_name(CloseReason reason);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr gn_client_resume_token(IntPtr client);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr gn_client_server_key(IntPtr client);

        [DllImport(Library, CallingConvention = C)]
        public static extern void gn_client_set_controls(IntPtr client, Controls* controls);
        [DllImport(Library, CallingConvention = C)]
        public static extern void gn_client_update(IntPtr client, double now);
        [DllImport(Library, CallingConvention = C)]
        public static extern double gn_client_next_update(IntPtr client);

        [DllImport(Library, CallingConvention = C)]
        public static extern ulong gn_client_player_id(IntPtr client);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr gn_client_player_name(IntPtr client, ulong player);
        [DllImport(Library, CallingConvention = C)]
        public static extern void gn_client_watch(IntPtr client, ulong player, Vec3 position);
        [DllImport(Library, CallingConvention = C)]
        public static extern UIntPtr gn_client_list(IntPtr client, Kind kind, ulong* ids, UIntPtr capacity);
        [DllImport(Library, CallingConvention = C)]
        public static extern UIntPtr gn_client_list_everyone(IntPtr client, ulong* ids, UIntPtr capacity);
        [DllImport(Library, CallingConvention = C)] [return: MarshalAs(UnmanagedType.U1)]
        public static extern bool gn_client_get_standing(IntPtr client, ulong id, Standing* standing);
        [DllImport(Library, CallingConvention = C)] [return: MarshalAs(UnmanagedType.U1)]
        public static extern bool gn_client_get_body(IntPtr client, ulong id, Body* body);
        [DllImport(Library, CallingConvention = C)] [return: MarshalAs(UnmanagedType.U1)]
        public static extern bool gn_client_get_player(IntPtr client, ulong id, Player* player);
        [DllImport(Library, CallingConvention = C)] [return: MarshalAs(UnmanagedType.U1)]
        public static extern bool gn_client_get_rope(IntPtr client, ulong player, uint hand, Rope* rope);
        [DllImport(Library, CallingConvention = C)] [return: MarshalAs(UnmanagedType.U1)]
        public static extern bool gn_client_get_bounds(IntPtr client, Vec3* min, Vec3* max);
        [DllImport(Library, CallingConvention = C)]
        public static extern double gn_client_tuning(IntPtr client, byte* key);
        [DllImport(Library, CallingConvention = C)]
        public static extern Kind gn_client_kind(IntPtr client, byte* name);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr gn_client_kind_name(IntPtr client, Kind kind);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr gn_client_field_name(IntPtr client, Kind kind, UIntPtr index);
        [DllImport(Library, CallingConvention = C)]
        public static extern UIntPtr gn_client_get_field(IntPtr client, ulong id, byte* name, double* values, UIntPtr capacity);
        [DllImport(Library, CallingConvention = C)]
        public static extern Buttons gn_client_button(IntPtr client, byte* name);
        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr gn_client_level_name(IntPtr client);
        [DllImport(Library, CallingConvention = C)]
        public static extern ulong gn_client_level_hash(IntPtr client);
        [DllImport(Library, CallingConvention = C)]
        public static extern UIntPtr gn_client_get_triangles(
            IntPtr client, ulong body, UIntPtr first, float* corners, Surface* surfaces, UIntPtr capacity);
        [DllImport(Library, CallingConvention = C)] [return: MarshalAs(UnmanagedType.U1)]
        public static extern bool gn_client_get_volume(IntPtr client, uint index, Volume* volume);
        [DllImport(Library, CallingConvention = C)] [return: MarshalAs(UnmanagedType.U1)]
        public static extern bool gn_client_get_button(IntPtr client, uint index, ButtonInfo* button);
        [DllImport(Library, CallingConvention = C)] [return: MarshalAs(UnmanagedType.U1)]
        public static extern bool gn_client_find_hook(IntPtr client, double yaw, double pitch, Hit* hit);
        [DllImport(Library, CallingConvention = C)] [return: MarshalAs(UnmanagedType.U1)]
        public static extern bool gn_client_cast_ray(IntPtr client, Vec3 from, Vec3 to, Hit* hit);

        [DllImport(Library, CallingConvention = C)] [return: MarshalAs(UnmanagedType.U1)]
        public static extern bool gn_client_poll_event(IntPtr client, GameEvent* gameEvent);
        [DllImport(Library, CallingConvention = C)] [return: MarshalAs(UnmanagedType.U1)]
        public static extern bool gn_client_say(IntPtr client, byte[] text);
        [DllImport(Library, CallingConvention = C)] [return: MarshalAs(UnmanagedType.U1)]
        public static extern bool gn_client_send(IntPtr client, byte[] name, byte[] text);
        [DllImport(Library, CallingConvention = C)] [return: MarshalAs(UnmanagedType.U1)]
        public static extern bool gn_client_get_value(IntPtr client, ulong player, byte* name, ModeValue* value);
        [DllImport(Library, CallingConvention = C)] [return: MarshalAs(UnmanagedType.U1)]
        public static extern bool gn_client_get_value_at(IntPtr client, ulong player, UIntPtr index, ModeValue* value);
        [DllImport(Library, CallingConvention = C)]
        public static extern void gn_client_get_stats(IntPtr client, Stats* stats);
        [DllImport(Library, CallingConvention = C)]
        public static extern void gn_client_set_link_conditions(IntPtr client, LinkConditions* conditions);

        [DllImport(Library, CallingConvention = C)]
        public static extern IntPtr gn_replay_open(byte[] bytes, UIntPtr size);
        [DllImport(Library, CallingConvention = C)]
        public static extern double gn_replay_duration(IntPtr client);
        [DllImport(Library, CallingConvention = C)]
        public static extern double gn_replay_position(IntPtr client);
        [DllImport(Library, CallingConvention = C)]
        public static extern void gn_replay_seek(IntPtr client, double seconds);
        [DllImport(Library, CallingConvention = C)]
        public static extern void gn_replay_set_speed(IntPtr client, double speed);
    }
}
