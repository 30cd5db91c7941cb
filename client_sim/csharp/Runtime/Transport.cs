using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Grapnel
{
    /// <summary>Carries whole messages in place of UDP. Reliable ones arrive once and in order. An exception
    /// from any of these comes out of the client's next Update, or its Dispose.</summary>
    public interface ITransport : IDisposable
    {
        /// <summary>Starts a connection, dropping any earlier one. Returns null, or why it cannot.</summary>
        string Open();
        TransportStatus Poll(ref TransportEvent received);
        /// <summary>The bytes last only for the call.</summary>
        void Send(bool reliable, ArraySegment<byte> message);
        /// <summary>Ends each update.</summary>
        void Flush();
        void CountBytes(out ulong down, out ulong up);
    }

    public struct TransportEvent
    {
        /// <summary>On opening, the server's key, if it has one.</summary>
        public ArraySegment<byte> Message;
        public bool Reliable;
        public CloseReason CloseReason;
    }

    // Ahead-of-time compilers, such as Unity's IL2CPP, know a callback by an attribute of this name.
    [AttributeUsage(AttributeTargets.Method)]
    sealed class MonoPInvokeCallbackAttribute : Attribute
    {
        public MonoPInvokeCallbackAttribute(Type delegateType) { }
    }

    // An ITransport as a gn_transport. No exception may unwind through C, so each is kept for later.
    sealed unsafe class TransportBridge
    {
        [UnmanagedFunctionPointer(Native.C)]
        delegate IntPtr OpenCall(IntPtr context);
        [UnmanagedFunctionPointer(Native.C)]
        delegate TransportStatus PollCall(IntPtr context, NativeTransportEvent* to);
        [UnmanagedFunctionPointer(Native.C)]
        delegate void SendCall(IntPtr context, byte reliable, IntPtr bytes, UIntPtr count);
        [UnmanagedFunctionPointer(Native.C)]
        delegate void CountCall(IntPtr context, ulong* down, ulong* up);
        [UnmanagedFunctionPointer(Native.C)]
        delegate void PlainCall(IntPtr context);

        // Static, so that they are never collected while C has their addresses.
        static readonly OpenCall open = Open;
        static readonly PollCall poll = Poll;
        static readonly SendCall send = Send;
        static readonly CountCall countBytes = CountBytes;
        static readonly PlainCall flush = Flush, destroy = Destroy;

        readonly ITransport transport;
        byte[] outgoing = new byte[0];
        GCHandle lent; // what C is reading, until its next call
        ExceptionDispatchInfo pending;

        public TransportBridge(ITransport transport)
        {
            this.transport = transport;
        }

        public IntPtr CreateClient(NativeClientOptions* options)
        {
            var native = new NativeTransport
            {
                Size = (uint)sizeof(NativeTransport),
                Context = GCHandle.ToIntPtr(GCHandle.Alloc(this)),
                Open = Marshal.GetFunctionPointerForDelegate(open),
                Poll = Marshal.GetFunctionPointerForDelegate(poll),
                Send = Marshal.GetFunctionPointerForDelegate(send),
                Flush = Marshal.GetFunctionPointerForDelegate(flush),
                CountBytes = Marshal.GetFunctionPointerForDelegate(countBytes),
                Destroy = Marshal.GetFunctionPointerForDelegate(destroy),
            };
            return Native.gn_client_create(&native, options);
        }

        public void ThrowPending()
        {
            ExceptionDispatchInfo thrown = pending;
            pending = null;
            thrown?.Throw();
        }

        static TransportBridge Of(IntPtr context) => (TransportBridge)GCHandle.FromIntPtr(context).Target;

        void Keep(Exception exception) => pending = pending ?? ExceptionDispatchInfo.Capture(exception);

        IntPtr Lend(byte[] bytes)
        {
            if (lent.IsAllocated) lent.Free();
            if (bytes == null) return IntPtr.Zero;
            lent = GCHandle.Alloc(bytes, GCHandleType.Pinned);
            return lent.AddrOfPinnedObject();
        }

        [MonoPInvokeCallback(typeof(OpenCall))]
        static IntPtr Open(IntPtr context)
        {
            TransportBridge bridge = Of(context);
            string problem = "the transport threw an exception";
            try { problem = bridge.transport.Open(); }
            catch (Exception exception) { bridge.Keep(exception); }
            return bridge.Lend(Utf8Text.Encode(problem?.Replace('\0', ' '), nameof(problem)));
        }

        [MonoPInvokeCallback(typeof(PollCall))]
        static TransportStatus Poll(IntPtr context, NativeTransportEvent* to)
        {
            TransportBridge bridge = Of(context);
            var received = new TransportEvent();
            var status = TransportStatus.Idle;
            try { status = bridge.transport.Poll(ref received); }
            catch (Exception exception) { bridge.Keep(exception); }
            to->Bytes = bridge.Lend(received.Message.Array) + received.Message.Offset;
            to->ByteCount = (UIntPtr)(uint)received.Message.Count;
            to->Reliable = received.Reliable ? 1u : 0u;
            to->CloseReason = received.CloseReason;
            return status;
        }

        [MonoPInvokeCallback(typeof(SendCall))]
        static void Send(IntPtr context, byte reliable, IntPtr bytes, UIntPtr count)
        {
            TransportBridge bridge = Of(context);
            if (bridge.outgoing.Length < (int)count) bridge.outgoing = new byte[1024 + (int)count];
            Marshal.Copy(bytes, bridge.outgoing, 0, (int)count);
            try { bridge.transport.Send(reliable != 0, new ArraySegment<byte>(bridge.outgoing, 0, (int)count)); }
            catch (Exception exception) { bridge.Keep(exception); }
        }

        [MonoPInvokeCallback(typeof(PlainCall))]
        static void Flush(IntPtr context)
        {
            try { Of(context).transport.Flush(); }
            catch (Exception exception) { Of(context).Keep(exception); }
        }

        [MonoPInvokeCallback(typeof(CountCall))]
        static void CountBytes(IntPtr context, ulong* down, ulong* up)
        {
            try { Of(context).transport.CountBytes(out *down, out *up); }
            catch (Exception exception) { Of(context).Keep(exception); }
        }

        [MonoPInvokeCallback(typeof(PlainCall))]
        static void Destroy(IntPtr context)
        {
            TransportBridge bridge = Of(context);
            bridge.Lend(null);
            GCHandle.FromIntPtr(context).Free();
            try { bridge.transport.Dispose(); }
            catch (Exception exception) { bridge.Keep(exception); }
        }
    }
}
