// The constants of grapnel.h, which says what each means. They grow, so ignore values that you do not know.
using System;

namespace Grapnel
{
    public static class Limits
    {
        public const int ResumeTokenSize = 16, KeySize = 32, Hands = 2, RopePointsMax = 10, ChatLineMax = 200;
        public const int MessageNameMax = 31, MessageTextMax = 800, SpareButtons = 7;
    }

    public enum ClientState { Connecting, Loading, Playing, Resuming, Closed }

    public enum CloseReason : uint
    {
        Lost, Left, Shutdown, Full, ProtocolVersion, SimulationVersion, BadHello, TooSlow,
        KickedForViolations, Replaced,
        SmallMtu, KickedByOperator, Banned, PasswordNeeded, WrongPassword, TooManyGuesses, TokenNeeded,
        TokenInvalid, TokenExpired, TokenUsed, TokenForAnotherServer, TooManyConnections, TooManyAttempts,
        Draining, Overloaded, NoSuchRoom, NotReading, BadHandshake, NotEncrypted, KickedByMode,
        CannotOpen = 1000, NoAnswer, BadServer, NoMemory, WrongServerKey, BadReplay, ServerLacksPassword,
    }

    [Flags]
    public enum Buttons : uint
    {
        Jump = 1, Hook = 1 << 1, Hook2 = 1 << 2, ReelIn = 1 << 3, ReelOut = 1 << 4, Grab = 1 << 5,
        Fire = 1 << 6, Throw = 1 << 7, Use = 1 << 8, Spare = 1 << 9,
    }

    public enum Kind : uint { None, Platform, Player, Aircraft, Boomerang, Crate, Bullet, Thing, Max = 15 }

    [Flags]
    public enum BodyFlags : uint { Predicted = 1, Resting = 1 << 1, Hidden = 1 << 2, Carried = 1 << 3, Solid = 1 << 4 }

    [Flags]
    public enum Surface : uint { Unhookable = 1, HasArt = 2 }

    public enum VolumeKind : uint { Trigger, Checkpoint, KillZone, JumpPad }

    public enum ModeValueType : uint { Number = 1, Text, Point, Countdown, Stopwatch }

    public enum TransportStatus { Idle, Opened, Message, Closed }
}
