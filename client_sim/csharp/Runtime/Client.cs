using System;
using System.Runtime.InteropServices;

namespace Grapnel
{
    /// <summary>A gn_client, whose contract is in grapnel.h. One thread at a time may use it, and it must be
    /// disposed. Nothing that a frame needs allocates. Failing to connect is no exception: the client is then
    /// Closed, and StatusText says why.</summary>
    public sealed unsafe partial class Client : IDisposable
    {
        delegate IntPtr Factory(NativeClientOptions* options);

        IntPtr handle;
        readonly LevelCache cache;
        TransportBridge bridge;

        public Axes Axes { get; }

        Client(ClientOptions options, Factory create)
        {
            options = options ?? new ClientOptions();
            using (var pinned = new PinnedOptions())
            {
                NativeClientOptions native = pinned.Pin(options);
                handle = create(&native);
            }
            if (handle == IntPtr.Zero) throw new OutOfMemoryException();
            Axes = options.Axes;
            cache = options.LevelCache;
            cache?.Retain();
        }

        /// <summary>The address is HOST or HOST:PORT, and looking it up may block.</summary>
        public static Client Connect(string address, ClientOptions options = null) =>
            new Client(options, native => Native.gn_client_connect(Utf8Text.Encode(address, "address"), native));

        /// <summary>Over a transport of your own, which the client disposes.</summary>
        public static Client Connect(ITransport transport, ClientOptions options = null)
        {
            var bridge = new TransportBridge(transport ?? throw new ArgumentNullException(nameof(transport)));
            return new Client(options, bridge.CreateClient) { bridge = bridge };
        }

        /// <summary>Single-player, from the contents of a file that `grapnel-sim compile` wrote.</summary>
        public static Client Offline(byte[] level, ClientOptions options = null) =>
            new Client(options, native => Native.gn_client_create_offline(level, SizeOf(level), native));

        /// <summary>Plays a replay, whose file must first be inflated with Zstandard.</summary>
        public static Client OpenReplay(byte[] inflated, ClientOptions options = null) =>
            new Client(options, native => Native.gn_replay_open(inflated, SizeOf(inflated)));

        public static bool IsValidAddress(string address) =>
            address?.IndexOf('\0') < 0 && Native.gn_address_is_valid(Utf8Text.Encode(address, nameof(address)));

        /// <summary>Leaves the match.</summary>
        public void Dispose()
        {
            if (handle == IntPtr.Zero) return;
            Native.gn_client_destroy(handle);
            handle = IntPtr.Zero;
            cache?.Release();
            bridge?.ThrowPending();
        }

        public ClientState State => Native.gn_client_state(Handle);
        public CloseReason CloseReason => Native.gn_client_close_reason(Handle);
        /// <summary>The same for logs and analytics, such as "wrong_password".</summary>
        public Utf8Text CloseReasonName => new Utf8Text(Native.gn_close_reason_name(CloseReason));
        /// <summary>Why it closed, for people. Before that it is a warning, or empty.</summary>
        public Utf8Text StatusText => new Utf8Text(Native.gn_client_status_text(Handle));

        /// <summary>The key that the server has proved to be its own, for ClientOptions.ServerKey.</summary>
        public Utf8Text ServerKey => new Utf8Text(Native.gn_client_server_key(Handle));

        /// <summary>A copy, for ClientOptions.ResumeToken. Keep it secret.</summary>
        public byte[] GetResumeToken()
        {
            var token = new byte[Limits.ResumeTokenSize];
            Marshal.Copy(Native.gn_client_resume_token(Handle), token, 0, token.Length);
            return token;
        }

        /// <summary>They hold until the next call.</summary>
        public void SetControls(Controls controls)
        {
            controls.size = (uint)sizeof(Controls);
            controls.Yaw = Axes.Yaw(controls.Yaw);
            controls.Pitch = Axes.Pitch(controls.Pitch);
            Native.gn_client_set_controls(Handle, &controls);
        }

        /// <summary>Receives, predicts and sends. <paramref name="now"/> is seconds on any steady clock, and
        /// all that the getters return is for that instant.</summary>
        public void Update(double now)
        {
            Native.gn_client_update(Handle, now);
            bridge?.ThrowPending();
        }

        /// <summary>When it next has work to do, for a program that has no frames.</summary>
        public double NextUpdate => Native.gn_client_next_update(Handle);

        public bool PollEvent(out GameEvent gameEvent)
        {
            var result = new GameEvent { size = (uint)sizeof(GameEvent) };
            bool found = Native.gn_client_poll_event(Handle, &result);
            result.Point = Axes.Vector(result.Point);
            gameEvent = result;
            return found;
        }

        /// <summary>With FetchesLevels, the SHA-256 of a level that it waits for. Otherwise "".</summary>
        public string WantedLevel => Native.gn_client_wanted_level(Handle).ToString();

        /// <summary>Ends that wait. With null or the wrong bytes, the level comes over the connection.</summary>
        public bool GiveLevel(byte[] bytes) =>
            Native.gn_client_give_level(Handle, bytes, (UIntPtr)(uint)(bytes?.Length ?? 0));

        /// <summary>False if the line is blank, the client is in no match, or it speaks too often.</summary>
        public bool Say(string text) => Native.gn_client_say(Handle, Utf8Text.Encode(text ?? "", nameof(text)));

        /// <summary>It fails as Say does.</summary>
        public bool Rename(string name) => Native.gn_client_rename(Handle, Utf8Text.Encode(name ?? "", nameof(name)));

        /// <summary>Empty, or the digest of the list of art that the web port has at /art/DIGEST.json.</summary>
        public Utf8Text Art => Native.gn_client_art(Handle);

        /// <summary>Why a server that watches its files has not taken up the last save, or empty.</summary>
        public Utf8Text ServerProblem => Native.gn_client_server_problem(Handle);

        /// <summary>Where a spectator's camera is: with that player, or at the position if it is 0.</summary>
        public void Watch(ulong player, Vec3 position) =>
            Native.gn_client_watch(Handle, player, Axes.Vector(position));

        public Stats GetStats()
        {
            var stats = new Stats { size = (uint)sizeof(Stats) };
            Native.gn_client_get_stats(Handle, &stats);
            stats.ServerPosition = Axes.Vector(stats.ServerPosition);
            return stats;
        }

        /// <summary>Makes the connection worse on purpose, in both directions.</summary>
        public void SetLinkConditions(LinkConditions conditions)
        {
            conditions.size = (uint)sizeof(LinkConditions);
            Native.gn_client_set_link_conditions(Handle, &conditions);
        }

        public double ReplayDuration => Native.gn_replay_duration(Handle);

        /// <summary>In seconds. Set it to seek.</summary>
        public double ReplayPosition
        {
            get => Native.gn_replay_position(Handle);
            set => Native.gn_replay_seek(Handle, value);
        }

        /// <summary>0 pauses.</summary>
        public void SetReplaySpeed(double speed) => Native.gn_replay_set_speed(Handle, speed);

        IntPtr Handle => handle != IntPtr.Zero ? handle : throw new ObjectDisposedException(nameof(Client));

        static UIntPtr SizeOf(Array array) => (UIntPtr)(uint)(array?.Length ?? 0);
    }
}
