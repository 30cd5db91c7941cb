// What the server's mode shows, and messages to it.
using System;
using System.Text;

namespace Grapnel
{
    public sealed unsafe partial class Client
    {
        /// <summary>One of a player's values, or with 0, of the room's.</summary>
        public bool TryGetValue(ulong player, string name, out ModeValue value)
        {
            value = default(ModeValue);
            if (string.IsNullOrEmpty(name) || Encoding.UTF8.GetByteCount(name) > Limits.MessageNameMax) return false;
            byte* bytes = stackalloc byte[Limits.MessageNameMax + 1];
            fixed (char* characters = name)
                bytes[Encoding.UTF8.GetBytes(characters, name.Length, bytes, Limits.MessageNameMax)] = 0;
            var result = new ModeValue { size = (uint)sizeof(ModeValue) };
            bool found = Native.gn_client_get_value(Handle, player, bytes, &result);
            value = Converted(result);
            return found;
        }

        /// <summary>The same by number, from 0 until it gives false.</summary>
        public bool TryGetValueAt(ulong player, int index, out ModeValue value)
        {
            var result = new ModeValue { size = (uint)sizeof(ModeValue) };
            bool found = Native.gn_client_get_value_at(Handle, player, (UIntPtr)(uint)index, &result);
            value = Converted(result);
            return found;
        }

        /// <summary>False if a part is too long, the client has no player, or it sends too often.</summary>
        public bool Send(string name, string text = "") => Native.gn_client_send(
            Handle, Utf8Text.Encode(name ?? "", nameof(name)), Utf8Text.Encode(text ?? "", nameof(text)));

        ModeValue Converted(ModeValue value)
        {
            value.Point = Axes.Vector(value.Point);
            return value;
        }
    }
}
