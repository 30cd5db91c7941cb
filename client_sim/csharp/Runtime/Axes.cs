namespace Grapnel
{
    /// <summary>The axes of all that a client takes and gives.</summary>
    public enum Axes
    {
        /// <summary>Grapnel's own, which are glTF's and Godot's. Forward is -Z, a positive yaw turns left, and
        /// a positive pitch looks up.</summary>
        RightHanded,

        /// <summary>X is flipped, as Unity's glTF importers flip it. Forward is +Z, and yaw and pitch are the
        /// Euler angles about Y and X, so that Quaternion.Euler(pitch, yaw, 0) is the aim.</summary>
        Unity,
    }

    // Each conversion but a rotation's is its own inverse. Sticks need none: the scene looks the same
    // afterwards, so right is still right.
    static class Conversions
    {
        public static Vec3 Vector(this Axes axes, Vec3 v) => axes == Axes.Unity ? new Vec3(-v.X, v.Y, v.Z) : v;

        public static double Pitch(this Axes axes, double pitch) => axes == Axes.Unity ? -pitch : pitch;

        public static double Yaw(this Axes axes, double yaw) => axes == Axes.Unity ? 180 - yaw : yaw;

        // A platform keeps the frame of its triangles. Other bodies are also turned about, to face +Z.
        public static Quat Rotation(this Axes axes, Quat q, Kind kind)
        {
            if (axes != Axes.Unity) return q;
            if (kind == Kind.Platform) return new Quat { X = q.X, Y = -q.Y, Z = -q.Z, W = q.W };
            return new Quat { X = q.Z, Y = q.W, Z = q.X, W = q.Y };
        }

        // Unity and Godot both show the side from which the corners go clockwise.
        public static void Triangles(this Axes axes, float[] corners, int count)
        {
            for (int first = 0; first < 9 * count; first += 9)
            {
                for (int i = first + 3; i < first + 6; i++)
                {
                    float second = corners[i];
                    corners[i] = corners[i + 3];
                    corners[i + 3] = second;
                }
                for (int x = first; x < first + 9 && axes == Axes.Unity; x += 3) corners[x] = -corners[x];
            }
        }
    }
}
