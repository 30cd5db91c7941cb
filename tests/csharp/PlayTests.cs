// The binding as a game uses it, on a real server.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Threading;
using Grapnel;

static class PlayTests
{
    const double DeadlineSeconds = 60;
    static readonly Stopwatch Clock = Stopwatch.StartNew();
    static readonly Kind[] Kinds = (Kind[])Enum.GetValues(typeof(Kind));

    static void RunUntil(Client client, Func<bool> done, string expectation)
    {
        for (double end = Clock.Elapsed.TotalSeconds + DeadlineSeconds; !done(); Thread.Sleep(2))
        {
            client.Update(Clock.Elapsed.TotalSeconds);
            if (client.State == ClientState.Closed || Clock.Elapsed.TotalSeconds > end)
                Check.That(done(), $"{expectation}, but it is {client.State}: {client.StatusText}");
        }
    }

    static Client Join(ClientOptions options)
    {
        Client client = Client.Connect(Program.Address, options);
        RunUntil(client, () => client.State == ClientState.Playing, "to play");
        return client;
    }

    // Calls all that a game might call in a frame. It turns until a hook would land, and then hangs on.
    sealed class Swinger
    {
        readonly ulong[] ids = new ulong[256];
        readonly float[] corners = new float[90];
        readonly double[] numbers = new double[3];
        Controls controls = new Controls { Pitch = -35 };
        public int Frames, Bodies, HookEvents, FramesInTheAir;

        public void Frame(Client client)
        {
            Frames++;
            client.TryGetPlayer(client.PlayerId, out Player player);
            if (client.TryGetRope(client.PlayerId, 0, out Rope rope))
            {
                controls.Buttons = Buttons.Hook | Buttons.ReelIn;
                controls.MoveRight = 1;
                if (!player.Grounded && rope[0].Y > rope[rope.PointCount - 1].Y) FramesInTheAir++;
            }
            else if (client.FindHook(controls.Yaw, controls.Pitch, out _)) controls.Buttons ^= Buttons.Hook;
            else controls.Yaw += 7;
            client.SetControls(controls);
            while (client.PollEvent(out GameEvent happened))
                if (happened.Type.Is("hook_attached")) HookEvents++;
            foreach (Kind kind in Kinds)
                for (int i = Math.Min(client.List(kind, ids), ids.Length) - 1; i >= 0; i--)
                    if (client.TryGetBody(ids[i], out _)) Bodies++;
            client.TryGetBounds(out Vec3 min, out Vec3 max);
            client.CastRay(max, min, out _);
            client.GetTriangles(0, corners);
            client.Watch(0, min);
            Check.That(client.FindKind("crate") == Kind.Crate && client.KindName(Kind.Player).Is("player"), "kinds");
            Check.That(client.FindButton("jump") == Buttons.Jump && client.FindButton("fly") == 0, "buttons");
            Check.That(client.GetButton(0, out ButtonInfo first) && first.Name.Is("use") && first.Bit == Buttons.Use &&
                !client.GetButton(32, out first), "the list of buttons");
            Check.That(client.FieldName(Kind.Player, 0).Length > 0, "the first field has a name");
            Check.That(client.GetField(client.PlayerId, "health") == 100, "health");
            Check.That(double.IsNaN(client.GetField(client.PlayerId, "wealth")), "no such field");
            Check.That(client.GetField(client.PlayerId, "velocity", numbers) == 3, "a vector");
            Check.That(client.GetTuning("rope.max_length") == 60 && client.LevelName.Is("city") &&
                       client.LevelHash != 0 && client.NextUpdate > 0 && client.StatusText.Length == 0 &&
                       !client.GetPlayerName(client.PlayerId).Is("nobody"), "the server's defaults");
        }
    }

    public static void ItSwingsOnARealServerAndNoFrameAllocates()
    {
        using (Client client = Join(new ClientOptions { Axes = Axes.Unity }))
        {
            var swinger = new Swinger();
            Func<bool> swung = () =>
            {
                swinger.Frame(client);
                Stats stats = client.GetStats();
                return stats.HooksAccepted > 0 && stats.Distance > 15 && swinger.FramesInTheAir > 200;
            };
            swung(); // the first call of each function has it compiled
            long before = GC.GetAllocatedBytesForCurrentThread();
            RunUntil(client, swung, "to swing");
            long allocated = GC.GetAllocatedBytesForCurrentThread() - before;
            Console.WriteLine($"        {allocated} bytes allocated in {swinger.Frames} frames, which drew " +
                              $"{swinger.Bodies} bodies; the server saw {client.GetStats().Distance:F0} m");
            Check.That(GC.GetAllocatedBytesForCurrentThread() - before > allocated, "the count to see that line");
            Check.Equal(allocated, 0);
            Check.That(swinger.HookEvents > 0, "an event");
        }
    }

    public static void NamesChatAndResumeTokensTravel()
    {
        const string Name = "Zoë 鉤", Line = "¡hola! 🪝";
        var cache = new LevelCache();
        using (Client first = Join(new ClientOptions { Name = Name, LevelCache = cache, Password = "" }))
        {
            RunUntil(first, () => first.GetPlayerName(first.PlayerId).Is(Name), "its name");
            Check.That(first.Say(Line), "to speak");
            var heard = new GameEvent();
            RunUntil(first, () => first.PollEvent(out heard) && heard.Type.Is("chat"), "a line");
            Check.Equal(heard.Name.ToString(), Name);
            Check.Equal(heard.Text.ToString(), Line);

            var resuming = new ClientOptions { ResumeToken = first.GetResumeToken(), LevelCache = cache };
            using (Client second = Join(resuming))
            {
                cache.Dispose();
                Check.Equal(second.PlayerId, first.PlayerId);
                RunUntil(first, () => first.State == ClientState.Closed, "to be replaced");
                Check.Equal(first.CloseReason, CloseReason.Replaced);
                second.SetLinkConditions(new LinkConditions { RoundTrip = 0.3 });
                RunUntil(second, () => second.GetStats().RoundTrip > 0.25, "lag");
            }
        }
        Check.Throws<ObjectDisposedException>(() => Join(new ClientOptions { LevelCache = cache }));
    }

    // The server's mode is tests/library/echo.lua.
    public static void TheModeHearsMessagesAndButtonsAndShowsValues()
    {
        const string Line = "{\"word\": \"갈고리\"}";
        using (Client client = Join(new ClientOptions()))
        {
            Check.That(client.Send("echo", Line), "to send");
            var heard = new GameEvent();
            RunUntil(client, () => client.PollEvent(out heard) && heard.Type.Is("message"), "an echo");
            Check.That(heard.Name.Is("echo") && heard.Text.Is(Line), "the same text");
            client.SetControls(new Controls { Buttons = Buttons.Spare });
            var value = new ModeValue();
            RunUntil(client, () => client.TryGetValue(client.PlayerId, "pressed", out value), "a value");
            Check.That(value.Type == ModeValueType.Number && value.Number == 1, "the first spare button");
            Check.That(client.TryGetValueAt(0, 0, out value) && value.Name.Is("goal") && value.Point.Y == 2, "a point");
            Check.That(!client.TryGetValueAt(0, 1, out value), "no other");
        }
    }

    public static void APinnedServerKeyIsChecked()
    {
        var options = new ClientOptions { PlayerKey = Guid.NewGuid().ToByteArray() };
        Array.Resize(ref options.PlayerKey, Limits.KeySize);
        using (Client client = Join(options)) options.ServerKey = client.ServerKey.ToString();
        Check.Equal(options.ServerKey.Length, 64);
        Join(options).Dispose();
        options.ServerKey = new string('7', 64);
        using (Client client = Client.Connect(Program.Address, options))
        {
            RunUntil(client, () => client.State == ClientState.Closed, "a refusal");
            Check.Equal(client.CloseReason, CloseReason.WrongServerKey);
        }
    }

    public static void AReplaySeeksPausesAndPlays()
    {
        using (Client client = Client.OpenReplay(File.ReadAllBytes(Program.ReplayPath)))
        {
            Check.That(client.ReplayDuration > 9, "a whole replay");
            client.SetReplaySpeed(0);
            client.ReplayPosition = 5;
            client.Update(0);
            client.Update(0.1);
            Check.That(Math.Abs(client.ReplayPosition - 5) < 0.02, "a pause");
            Check.That(client.List(Kind.Player, null) > 1, "its players");
            client.SetReplaySpeed(2);
            client.Update(0.2);
            Check.That(Math.Abs(client.ReplayPosition - 5.2) < 0.02, "double speed");
        }
    }

    public static void MisuseIsAnExceptionAndAFailureIsAMessage()
    {
        Check.That(Client.IsValidAddress("localhost:7777") && !Client.IsValidAddress("a:b") &&
                   !Client.IsValidAddress(null), "addresses to be judged");
        Check.Throws<ArgumentException>(() => Join(new ClientOptions { PlayerKey = new byte[5] }));
        Check.Throws<ArgumentException>(() => Join(new ClientOptions { Password = "a\0b" }));
        Client[] failures = { Client.Connect((string)null), Client.Offline(null), Client.OpenReplay(new byte[3]) };
        foreach (Client client in failures)
        {
            Check.That(client.State == ClientState.Closed && client.StatusText.Length > 0, "a message");
            Check.Equal(client.CloseReasonName.ToString(), client == failures[2] ? "bad_replay" : "cannot_open");
            Check.Equal(client.GetTuning(new string('x', 999)), double.NaN);
            Check.Equal(client.List(Kind.Player, null), 0);
            client.Dispose();
            client.Dispose();
            Check.Throws<ObjectDisposedException>(() => client.Update(0));
        }
    }

    // Opens, takes the hello, and answers with one message.
    sealed class ScriptedTransport : ITransport
    {
        public readonly Queue<TransportStatus> Script = new Queue<TransportStatus>();
        public string Problem, Sent = "";
        public bool Disposed, Broken;

        public string Open() => Problem;
        public void Send(bool reliable, ArraySegment<byte> message) => Sent += $"{reliable} {message.Count > 16};";
        public void Flush() => Check.That(!Broken, "this to come out of Update");
        public void Dispose() => Disposed = true;

        public TransportStatus Poll(ref TransportEvent received)
        {
            const byte Welcome = 2;
            received.Message = new ArraySegment<byte>(new byte[] { 0, 0, Welcome, 0 }, 2, 2);
            received.CloseReason = CloseReason.Full;
            return Script.Count > 0 ? Script.Dequeue() : TransportStatus.Idle;
        }

        public void CountBytes(out ulong down, out ulong up)
        {
            down = 7;
            up = 9;
        }
    }

    static CloseReason CloseReasonAfter(TransportStatus answer)
    {
        var transport = new ScriptedTransport();
        transport.Script.Enqueue(TransportStatus.Opened);
        using (Client client = Client.Connect(transport))
        {
            GC.Collect();
            client.Update(0);
            Check.Equal(transport.Sent, "True True;");
            Check.Equal(client.GetStats().BytesUp, 9ul);
            transport.Broken = true;
            Check.Throws<Exception>(() => client.Update(0.1));
            transport.Script.Enqueue(answer);
            client.Update(0.2);
            return client.CloseReason;
        }
    }

    public static void AManagedTransportCarriesMessagesAndItsExceptionsComeOut()
    {
        Check.Equal(CloseReasonAfter(TransportStatus.Closed), CloseReason.Full);
        Check.Equal(CloseReasonAfter(TransportStatus.Message), CloseReason.BadServer);
        var transport = new ScriptedTransport { Problem = "no route" };
        using (Client client = Client.Connect(transport)) Check.Equal(client.StatusText.ToString(), "no route");
        Check.That(transport.Disposed, "the client to dispose it");
    }
}
