using System;
using System.Text;

namespace Grapnel
{
    /// <summary>Text that the native library owns. Comparing it allocates nothing, and ToString copies it.
    /// Use it at once: most texts last only until the client's next update or poll.</summary>
    public unsafe struct Utf8Text
    {
        readonly IntPtr bytes;

        internal Utf8Text(IntPtr bytes)
        {
            this.bytes = bytes;
        }

        /// <summary>In bytes.</summary>
        public int Length
        {
            get
            {
                int length = 0;
                while (bytes != IntPtr.Zero && ((byte*)bytes)[length] != 0) length++;
                return length;
            }
        }

        public bool Is(string text)
        {
            int length = Length;
            if (text == null || Encoding.UTF8.GetByteCount(text) != length) return false;
            byte* theirs = stackalloc byte[length + 1];
            fixed (char* characters = text) Encoding.UTF8.GetBytes(characters, text.Length, theirs, length);
            for (int i = 0; i < length; i++)
                if (theirs[i] != ((byte*)bytes)[i]) return false;
            return true;
        }

        public override string ToString() =>
            bytes == IntPtr.Zero ? "" : Encoding.UTF8.GetString((byte*)bytes, Length);

        // Terminated, for C. A NUL within would silently cut a password or an address short.
        internal static byte[] Encode(string text, string name)
        {
            if (text == null) return null;
            if (text.IndexOf('\0') >= 0) throw new ArgumentException("It holds a NUL character.", name);
            return Encoding.UTF8.GetBytes(text + "\0");
        }
    }
}
