// The structs of grapnel.h, member for member. Client fills in each `size`.
using System;

#pragma warning disable 169, 649 // the native library writes these

namespace Grapnel
{
    public struct Vec3
    {
        public double X, Y, Z;

        public Vec3(double x, double y, double z)
        {
            X = x;
            Y = y;
            Z = z;
        }

#if UNITY_5_3_OR_NEWER
        public static implicit operator UnityEngine.Vector3(Vec3 v) =>
            new UnityEngine.Vector3((float)v.X, (float)v.Y, (float)v.Z);
        public static implicit operator Vec3(UnityEngine.Vector3 v) => new Vec3(v.x, v.y, v.z);
#elif GODOT
        public static implicit operator Godot.Vector3(Vec3 v) =>
            new Godot.Vector3((float)v.X, (float)v.Y, (float)v.Z);
        public static implicit operator Vec3(Godot.Vector3 v) => new Vec3(v.X, v.Y, v.Z);
#endif
    }

    public struct Quat
    {
        public double X, Y, Z, W;

#if UNITY_5_3_OR_NEWER
        public static implicit operator UnityEngine.Quaternion(Quat q) =>
            new UnityEngine.Quaternion((float)q.X, (float)q.Y, (float)q.Z, (float)q.W);
#elif GODOT
        public static implicit operator Godot.Quaternion(Quat q) =>
            new Godot.Quaternion((float)q.X, (float)q.Y, (float)q.Z, (float)q.W);
#endif
    }

    public struct Controls
    {
        internal uint size;
        /// <summary>Held now. A press is kept for the next tick, however short.</summary>
        public Buttons Buttons;
        public double Yaw, Pitch;
        /// <summary>-1 to 1, relative to the yaw.</summary>
        public double MoveRight, MoveForward;
        /// <summary>-1 to 1: nose up, nose left, right wing down.</summary>
        public double StickPitch, StickYaw, StickRoll;
        /// <summary>0 to 1.</summary>
        public double Throttle, Brake;
    }

    public struct Body
    {
        internal uint size;
        public Kind Kind;
        public BodyFlags Flags;
        /// <summary>Changes when it jumps from one place to another.</summary>
        public uint Teleports;
        public ulong Id, Owner, Platform;
        public Vec3 Position, Velocity;
        public Quat Rotation;
        public Vec3 HalfSize;
        /// <summary>The level's name for a platform or a thing; a thing's kind or a bullet's weapon.</summary>
        public Utf8Text Name, Sort;
    }

    public unsafe struct Rope
    {
        internal uint size;
        uint pointCount;
        public double Length, Slack;
        public ulong Body;
        internal fixed double points[3 * Limits.RopePointsMax];

        public int PointCount => (int)pointCount;

        /// <summary>The anchor, each edge that it wraps, and last the player.</summary>
        public Vec3 this[int index]
        {
            get
            {
                if ((uint)index >= pointCount) throw new ArgumentOutOfRangeException(nameof(index));
                fixed (double* first = points) return ((Vec3*)first)[index];
            }
        }
    }

    public struct Player
    {
        internal uint size;
        uint grounded;
        public double Facing, Yaw, Pitch;
        public int Health, Score;
        public ulong Crate, Aircraft;
        /// <summary>0 for none.</summary>
        public uint Team;
        uint frozen;
        /// <summary>In hand, or empty. Call ToString before the next update to keep it.</summary>
        public Utf8Text Weapon;
        /// <summary>What it can fire without reloading, and has besides; -1 never runs out.</summary>
        public int Ammo, Reserve;
        /// <summary>Seconds left; known only of the client's own player.</summary>
        public double Reloading;

        public bool Grounded => grounded != 0;
        public bool Frozen => frozen != 0;
    }

    public struct Standing
    {
        internal uint size;
        public uint Team;
        public int Score;
        internal uint bot;

        /// <summary>One of the server's own.</summary>
        public bool Bot => bot != 0;
    }

    /// <summary>Something that the server's mode shows, such as a timer or a team's score.</summary>
    public struct ModeValue
    {
        internal uint size;
        public ModeValueType Type;
        public double Number;
        public Vec3 Point;
        /// <summary>Call ToString before the next update to keep them.</summary>
        public Utf8Text Name, Text;
    }

    public struct Volume
    {
        internal uint size;
        public VolumeKind Kind;
        /// <summary>Its place in the course, from 1; 0 for other kinds.</summary>
        public uint Checkpoint;
        public Utf8Text Name;
        public Vec3 Position, HalfSize;
        public Quat Rotation;
        /// <summary>That a jump pad gives.</summary>
        public Vec3 Velocity;
    }

    public struct Weapon
    {
        internal uint size;
        uint owned;
        /// <summary>-1 never runs out.</summary>
        public int Ammo, Reserve;
        public Utf8Text Name;

        public bool Owned => owned != 0;
    }

    public struct ButtonInfo
    {
        internal uint size;
        public Buttons Bit;
        public Utf8Text Name;
        /// <summary>What the game suggests, or empty. Only a game's own buttons have a label.</summary>
        public Utf8Text Label, Key, Pad;
    }

    public struct Hit
    {
        internal uint size;
        uint hookable;
        /// <summary>0 for the level.</summary>
        public ulong Body;
        public Vec3 Point, Normal;

        public bool Hookable => hookable != 0;
    }

    public struct GameEvent
    {
        internal uint size;
        public int Value;
        public Utf8Text Type, Reason;
        public ulong Player, Subject;
        public Vec3 Point;
        /// <summary>Of a "chat" or "message" event. Call ToString before the next poll to keep them.</summary>
        public Utf8Text Text, Name;
        /// <summary>Of a shot, a wound or a death: what did it, and "head", "body" or "legs".</summary>
        public Utf8Text Weapon, Part;
    }

    public struct Stats
    {
        internal uint size;
        public uint TickRate;
        public double RoundTrip, Jitter, Loss, InputBuffer, ViewDelay;
        public ulong Ticks, Corrections, CorrectionsMissingInput, CorrectionsRefusedClaim, CorrectionsMismatch;
        public Utf8Text CorrectedField;
        public ulong Snapshots, EntitiesSeen, Malformed, HooksAccepted, HooksRefused, BytesDown, BytesUp, Resumes;
        public double Distance;
        public Vec3 ServerPosition;
        public Utf8Text ScriptError;
        public ulong Cues;
        public Utf8Text MismatchedField;
        public ulong CorrectionsOtherPlayer;
    }

    public struct LinkConditions
    {
        internal uint size;
        public uint LossBurst;
        public ulong Seed;
        public double RoundTrip, Jitter, Loss;
    }

    struct NativeClientOptions
    {
        public uint Size, Spectator;
        public IntPtr Name, LevelCache, ResumeToken, Password, Token, Room, PlayerKey, ServerKey;
        public uint FetchesLevels, Light;
    }

    struct NativeTransportEvent
    {
        public uint Size;
        public IntPtr Bytes;
        public UIntPtr ByteCount;
        public uint Reliable;
        public CloseReason CloseReason;
    }

    struct NativeTransport
    {
        public uint Size;
        public IntPtr Context, Open, Poll, Send, Flush, CountBytes, Destroy;
    }
}
