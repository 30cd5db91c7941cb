using System;
using System.Collections.Generic;
using System.Runtime.InteropServices;

namespace Grapnel
{
    /// <summary>All are optional. grapnel.h gives each one's limits.</summary>
    public sealed class ClientOptions
    {
        public string Name, Password, Token, Room, ServerKey;
        public byte[] ResumeToken, PlayerKey;
        public LevelCache LevelCache;
        public bool Spectator, FetchesLevels;

        /// <summary>For load tests: it predicts its own player, but reads no other body.</summary>
        public bool Light;

#if UNITY_5_3_OR_NEWER
        public Axes Axes = Axes.Unity;
#else
        public Axes Axes = Axes.RightHanded;
#endif
    }

    /// <summary>Clients that share one fetch and hold each level once. They must share a thread too. It lasts
    /// until it and all of its clients are disposed.</summary>
    public sealed class LevelCache : IDisposable
    {
        readonly IntPtr handle;
        int users = 1;
        bool disposed;

        public LevelCache()
        {
            handle = Native.gn_level_cache_create();
            if (handle == IntPtr.Zero) throw new OutOfMemoryException();
        }

        /// <summary>One that keeps levels in the folder <paramref name="saved"/>, and also finds them in
        /// <paramref name="installed"/>. Either may be null.</summary>
        public LevelCache(string saved, string installed = null)
        {
            handle = Native.gn_level_cache_open(Utf8Text.Encode(saved ?? "", nameof(saved)),
                                                Utf8Text.Encode(installed ?? "", nameof(installed)));
            if (handle == IntPtr.Zero) throw new System.IO.IOException($"Cannot make the folder {saved}.");
        }

        public void Dispose()
        {
            if (!disposed) Release();
            disposed = true;
        }

        internal IntPtr Handle => disposed ? throw new ObjectDisposedException(nameof(LevelCache)) : handle;

        internal void Retain() => users++;

        internal void Release()
        {
            if (--users == 0) Native.gn_level_cache_destroy(handle);
        }
    }

    // Holds the options' bytes in place while the library copies them.
    sealed class PinnedOptions : IDisposable
    {
        readonly List<GCHandle> pins = new List<GCHandle>();

        public unsafe NativeClientOptions Pin(ClientOptions options) => new NativeClientOptions
        {
            Size = (uint)sizeof(NativeClientOptions),
            Name = Pin(options.Name, nameof(options.Name)),
            LevelCache = options.LevelCache?.Handle ?? IntPtr.Zero,
            ResumeToken = Pin(options.ResumeToken, Limits.ResumeTokenSize, nameof(options.ResumeToken)),
            Password = Pin(options.Password, nameof(options.Password)),
            Token = Pin(options.Token, nameof(options.Token)),
            Room = Pin(options.Room, nameof(options.Room)),
            PlayerKey = Pin(options.PlayerKey, Limits.KeySize, nameof(options.PlayerKey)),
            ServerKey = Pin(options.ServerKey, nameof(options.ServerKey)),
            Spectator = options.Spectator ? 1u : 0u,
            FetchesLevels = options.FetchesLevels ? 1u : 0u,
            Light = options.Light ? 1u : 0u,
        };

        public void Dispose()
        {
            foreach (GCHandle pin in pins) pin.Free();
        }

        // An engine's inspector leaves an unset string empty, not null.
        IntPtr Pin(string text, string name) =>
            string.IsNullOrEmpty(text) ? IntPtr.Zero : Pin(Utf8Text.Encode(text, name));

        IntPtr Pin(byte[] bytes, int size, string name)
        {
            if (bytes == null) return IntPtr.Zero;
            if (bytes.Length != size) throw new ArgumentException($"It must have {size} bytes.", name);
            return Pin(bytes);
        }

        IntPtr Pin(byte[] bytes)
        {
            pins.Add(GCHandle.Alloc(bytes, GCHandleType.Pinned));
            return pins[pins.Count - 1].AddrOfPinnedObject();
        }
    }
}
