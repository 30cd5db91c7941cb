// What to draw, and aiming within it. Each TryGet is false if there is no such thing now.
using System;
using System.Text;

namespace Grapnel
{
    public sealed unsafe partial class Client
    {
        const int NameBytesMax = 63;

        /// <summary>0 until it first plays, and for a spectator.</summary>
        public ulong PlayerId => Native.gn_client_player_id(Handle);

        public Utf8Text GetPlayerName(ulong player) => new Utf8Text(Native.gn_client_player_name(Handle, player));

        /// <summary>Writes as many ids as fit, and returns how many there are.</summary>
        public int List(Kind kind, ulong[] ids)
        {
            fixed (ulong* first = ids) return (int)Native.gn_client_list(Handle, kind, first, SizeOf(ids));
        }

        /// <summary>The same for every player in the room, those out of view in a crowd too.</summary>
        public int ListEveryone(ulong[] ids)
        {
            fixed (ulong* first = ids) return (int)Native.gn_client_list_everyone(Handle, first, SizeOf(ids));
        }

        public bool TryGetStanding(ulong id, out Standing standing)
        {
            var result = new Standing { size = (uint)sizeof(Standing) };
            bool found = Native.gn_client_get_standing(Handle, id, &result);
            standing = result;
            return found;
        }

        public bool TryGetBody(ulong id, out Body body)
        {
            var result = new Body { size = (uint)sizeof(Body) };
            bool found = Native.gn_client_get_body(Handle, id, &result);
            result.Position = Axes.Vector(result.Position);
            result.Velocity = Axes.Vector(result.Velocity);
            result.Rotation = Axes.Rotation(result.Rotation, result.Kind);
            body = result;
            return found;
        }

        public bool TryGetPlayer(ulong id, out Player player)
        {
            var result = new Player { size = (uint)sizeof(Player) };
            bool found = Native.gn_client_get_player(Handle, id, &result);
            result.Facing = Axes.Yaw(result.Facing);
            result.Yaw = Axes.Yaw(result.Yaw);
            result.Pitch = Axes.Pitch(result.Pitch);
            player = result;
            return found;
        }

        public bool TryGetRope(ulong player, int hand, out Rope rope)
        {
            var result = new Rope { size = (uint)sizeof(Rope) };
            bool found = Native.gn_client_get_rope(Handle, player, (uint)hand, &result);
            var points = (Vec3*)result.points;
            for (int i = 0; i < result.PointCount; i++) points[i] = Axes.Vector(points[i]);
            rope = result;
            return found;
        }

        /// <summary>The box around the level.</summary>
        public bool TryGetBounds(out Vec3 min, out Vec3 max)
        {
            Vec3 low = default(Vec3), high = default(Vec3);
            bool found = Native.gn_client_get_bounds(Handle, &low, &high);
            low = Axes.Vector(low);
            high = Axes.Vector(high);
            min = new Vec3(Math.Min(low.X, high.X), low.Y, low.Z);
            max = new Vec3(Math.Max(low.X, high.X), high.Y, high.Z);
            return found;
        }

        /// <summary>This player's value for a key such as "rope.max_length". NaN if there is none.</summary>
        public double GetTuning(string key)
        {
            byte* bytes = stackalloc byte[NameBytesMax + 1];
            return Native.gn_client_tuning(Handle, PutName(key, bytes));
        }

        /// <summary>A kind of body by the server's name for it, or None.</summary>
        public Kind FindKind(string name)
        {
            byte* bytes = stackalloc byte[NameBytesMax + 1];
            return Native.gn_client_kind(Handle, PutName(name, bytes));
        }

        /// <summary>A button's bit in the controls, or no bit if the server has no such button.</summary>
        public Buttons FindButton(string name)
        {
            byte* bytes = stackalloc byte[NameBytesMax + 1];
            return Native.gn_client_button(Handle, PutName(name, bytes));
        }

        /// <summary>They are numbered from 0. A new level may bring others.</summary>
        public bool GetButton(int index, out ButtonInfo button)
        {
            var result = new ButtonInfo { size = (uint)sizeof(ButtonInfo) };
            bool found = Native.gn_client_get_button(Handle, (uint)index, &result);
            button = result;
            return found;
        }

        /// <summary>The game's weapons, from 0 until it gives false, and what this player has of each.</summary>
        public bool GetWeapon(int index, out Weapon weapon)
        {
            var result = new Weapon { size = (uint)sizeof(Weapon) };
            bool found = Native.gn_client_get_weapon(Handle, (uint)index, &result);
            weapon = result;
            return found;
        }

        public Utf8Text KindName(Kind kind) => new Utf8Text(Native.gn_client_kind_name(Handle, kind));

        /// <summary>Empty past the last field.</summary>
        public Utf8Text FieldName(Kind kind, int index) =>
            new Utf8Text(Native.gn_client_field_name(Handle, kind, (UIntPtr)(uint)index));

        /// <summary>A part of a body's state, such as "dash.wait". NaN if this client has no such field.</summary>
        public double GetField(ulong id, string name)
        {
            byte* bytes = stackalloc byte[NameBytesMax + 1];
            double value = double.NaN;
            Native.gn_client_get_field(Handle, id, PutName(name, bytes), &value, (UIntPtr)1);
            return value;
        }

        /// <summary>The same for a field of several numbers, in the server's axes. Returns how many it has.</summary>
        public int GetField(ulong id, string name, double[] values)
        {
            byte* bytes = stackalloc byte[NameBytesMax + 1];
            fixed (double* first = values)
                return (int)Native.gn_client_get_field(Handle, id, PutName(name, bytes), first, (UIntPtr)values.Length);
        }

        // One that is too long becomes "", which names nothing.
        static byte* PutName(string name, byte* bytes)
        {
            int length = 0;
            if (!string.IsNullOrEmpty(name) && Encoding.UTF8.GetByteCount(name) <= NameBytesMax)
                fixed (char* characters = name)
                    length = Encoding.UTF8.GetBytes(characters, name.Length, bytes, NameBytesMax);
            bytes[length] = 0;
            return bytes;
        }

        public Utf8Text LevelName => new Utf8Text(Native.gn_client_level_name(Handle));

        /// <summary>0 until it first plays. Build your meshes again when it changes.</summary>
        public ulong LevelHash => Native.gn_client_level_hash(Handle);

        /// <summary>The triangles of the level (body 0), or of a platform in its own frame. Writes as many as
        /// fit from number <paramref name="first"/> on, and returns how many the body has. Each takes nine
        /// floats, and one surface. Either array may be null. Corners go clockwise from the front, as Unity
        /// and Godot draw them.</summary>
        public int GetTriangles(ulong body, float[] corners = null, Surface[] surfaces = null, int first = 0)
        {
            if (first < 0) throw new ArgumentOutOfRangeException(nameof(first));
            int capacity = Math.Min(corners?.Length / 9 ?? int.MaxValue, surfaces?.Length ?? int.MaxValue), total;
            fixed (float* firstCorner = corners)
            fixed (Surface* firstSurface = surfaces)
                total = (int)Native.gn_client_get_triangles(Handle, body, (UIntPtr)(uint)first, firstCorner,
                                                            firstSurface, (UIntPtr)(uint)capacity);
            if (corners != null && total > first) Axes.Triangles(corners, Math.Min(capacity, total - first));
            return total;
        }

        /// <summary>A trigger, checkpoint, kill zone or jump pad. They are numbered from 0.</summary>
        public bool GetVolume(int index, out Volume volume)
        {
            var result = new Volume { size = (uint)sizeof(Volume) };
            bool found = Native.gn_client_get_volume(Handle, (uint)index, &result);
            result.Position = Axes.Vector(result.Position);
            result.Velocity = Axes.Vector(result.Velocity);
            result.Rotation = Axes.Rotation(result.Rotation, Kind.Platform);
            volume = result;
            return found;
        }

        /// <summary>Where a hook pressed now with this aim would land, aim assist included.</summary>
        public bool FindHook(double yaw, double pitch, out Hit hit)
        {
            var result = new Hit { size = (uint)sizeof(Hit) };
            bool found = Native.gn_client_find_hook(Handle, Axes.Yaw(yaw), Axes.Pitch(pitch), &result);
            hit = Converted(result);
            return found;
        }

        /// <summary>Against all but players and projectiles, as they are drawn.</summary>
        public bool CastRay(Vec3 from, Vec3 to, out Hit hit)
        {
            var result = new Hit { size = (uint)sizeof(Hit) };
            bool found = Native.gn_client_cast_ray(Handle, Axes.Vector(from), Axes.Vector(to), &result);
            hit = Converted(result);
            return found;
        }

        Hit Converted(Hit hit)
        {
            hit.Point = Axes.Vector(hit.Point);
            hit.Normal = Axes.Vector(hit.Normal);
            return hit;
        }
    }
}
