// Offline in yard.json, judged by how Unity itself reads angles, rotations and triangles.
using System;
using System.IO;
using Grapnel;

static class AxesTests
{
    const double Radians = Math.PI / 180;
    static readonly Vec3 Right = new Vec3(1, 0, 0), Up = new Vec3(0, 1, 0), Forward = new Vec3(0, 0, 1);

    // Quaternion.Euler(pitch, yaw, 0) * Vector3.forward
    static Vec3 Aim(double yaw, double pitch) =>
        new Vec3(Math.Sin(yaw * Radians), 0, Math.Cos(yaw * Radians)).Times(Math.Cos(pitch * Radians))
            .Minus(Up.Times(Math.Sin(pitch * Radians)));

    sealed class Game : IDisposable
    {
        public readonly Client Client;
        double now;

        public Game(Axes axes = Axes.Unity)
        {
            Client = Client.Offline(File.ReadAllBytes(Program.LevelPath), new ClientOptions { Axes = axes });
            Check.Equal(Client.StatusText.ToString(), "");
            Check.That(Client.PollEvent(out GameEvent first) && first.Type.Is("level_changed"), "a level");
        }

        public Body Body(ulong id) => Client.TryGetBody(id, out Body body) ? body : throw new Exception("no body");

        public ulong First(Kind kind)
        {
            var ids = new ulong[1];
            Check.Equal(Client.List(kind, ids), 1);
            return ids[0];
        }

        public Body Play(Controls controls, double seconds)
        {
            Client.SetControls(controls);
            for (double end = now + seconds; now < end; now += 0.01) Client.Update(now);
            return Body(Client.PlayerId);
        }

        public void Dispose() => Client.Dispose();
    }

    public static void PlacesAreFlippedInXForUnityAndKeptForGodot()
    {
        using (Game unity = new Game(), godot = new Game(Axes.RightHanded))
        {
            Check.Near(godot.Body(godot.Client.PlayerId).Position, new Vec3(10, 1, 5), 0.01);
            Check.Near(unity.Body(unity.Client.PlayerId).Position, new Vec3(-10, 1, 5), 0.01);
            Check.That(unity.Client.TryGetBounds(out Vec3 min, out Vec3 max), "bounds");
            Check.Near(new Vec3(min.X, max.X, min.Y), new Vec3(-300, 100, -1), 0);

            // The nose points to -X in the file. Forward is the tail in Godot, and the nose in Unity.
            Check.Near(godot.Body(godot.First(Kind.Aircraft)).Rotation.Rotate(Forward), Right, 1e-6);
            Check.Near(unity.Body(unity.First(Kind.Aircraft)).Rotation.Rotate(Forward), Right, 1e-6);
            unity.Play(new Controls(), 1);
            Check.Near(unity.Client.GetStats().ServerPosition, new Vec3(-10, 0.9, 5), 0.01);
        }
    }

    public static void ForwardAndRightAreUnitysAtAnyYaw()
    {
        foreach (double yaw in new[] { 0, 70, -135, 560 })
        {
            using (var game = new Game())
            {
                Body body = game.Play(new Controls { Yaw = yaw, Pitch = 25, MoveForward = 1 }, 2);
                game.Client.TryGetPlayer(body.Id, out Player player);
                Check.Near(body.Velocity.Unit(), Aim(yaw, 0), 0.01);
                Check.Near(body.Rotation.Rotate(Forward), Aim(yaw, 0), 0.01);
                Check.Near(Aim(player.Facing, 0), Aim(yaw, 0), 0.01);
                Check.Near(Aim(player.Yaw, player.Pitch), Aim(yaw, 25), 0.001);
                body = game.Play(new Controls { Yaw = yaw, MoveRight = 1 }, 2);
                Check.Near(body.Velocity.Unit(), Aim(yaw + 90, 0), 0.01);
            }
        }
    }

    public static void AHookGoesWhereUnitysCameraWouldLook()
    {
        using (var game = new Game())
        {
            Vec3 eye = game.Play(new Controls(), 1).Position, target = new Vec3(-29, 17, -9);
            Vec3 toward = target.Minus(eye).Unit();
            double yaw = Math.Atan2(toward.X, toward.Z) / Radians, pitch = -Math.Asin(toward.Y) / Radians;
            Check.That(game.Client.FindHook(yaw, pitch, out Hit hit) && hit.Hookable, "a place to hook");
            Check.Near(hit.Point, target, 0.02);
            while (game.Client.PollEvent(out GameEvent earlier)) Check.Equal(earlier.Name.ToString(), "land");
            Body body = game.Play(new Controls { Yaw = yaw, Pitch = pitch, Buttons = Buttons.Hook }, 0.2);
            Check.That(game.Client.PollEvent(out GameEvent hooked), "an event");
            Check.Equal(hooked.Type.ToString(), "hook_attached");
            Check.Near(hooked.Point, target, 0.02);
            Check.That(game.Client.TryGetRope(body.Id, 0, out Rope rope), "a rope");
            Check.Near(rope[0], target, 0.02);
            Check.Near(rope[rope.PointCount - 1], body.Position, 1e-9);
            Check.Throws<ArgumentOutOfRangeException>(() => rope[rope.PointCount].Length());
        }
    }

    // In a tilted aircraft, every part of the quaternion counts.
    public static void AStickMovesTheAircraftAsItsNamesSay()
    {
        var sticks = new[]
        {
            Tuple.Create(new Controls { StickPitch = 1 }, Forward, Up),
            Tuple.Create(new Controls { StickYaw = 1 }, Forward, Right.Times(-1)),
            Tuple.Create(new Controls { StickRoll = 1 }, Right, Up.Times(-1)),
        };
        foreach (var stick in sticks)
        {
            using (var game = new Game())
            {
                ulong id = game.First(Kind.Aircraft);
                for (int steps = 0; game.Play(new Controls { MoveForward = 1 }, 0.1).Position.Z < 54; steps++)
                    Check.That(steps < 300, "to reach the aircraft");
                game.Play(new Controls { Buttons = Buttons.Use, MoveForward = 1 }, 0.1);
                game.Play(new Controls { Throttle = 1, StickPitch = 0.3 }, 4);
                game.Play(new Controls { Throttle = 1, StickRoll = 0.3 }, 0.5);
                game.Play(new Controls { Throttle = 1 }, 1);
                Body before = game.Body(id);
                Check.That(before.Position.Y > 5, "to fly");
                Check.Near(before.Rotation.Rotate(Forward), before.Velocity.Unit(), 0.3);
                game.Play(stick.Item1, 0.15);
                Vec3 moved = game.Body(id).Rotation.Rotate(stick.Item2).Minus(before.Rotation.Rotate(stick.Item2));
                Check.Near(moved.Unit(), before.Rotation.Rotate(stick.Item3), 0.5);
            }
        }
    }

    // Clockwise corners make `cross` point outward in Unity's axes, and inward in Godot's.
    static void CheckTriangles(Game game, ulong id, int wanted, double outward)
    {
        Body body = id == 0 ? new Body { Rotation = new Quat { W = 1 } } : game.Body(id);
        var corners = new float[9];
        var surface = new Surface[1];
        Func<int, Vec3> corner = i =>
            body.Rotation.Rotate(new Vec3(corners[3 * i], corners[3 * i + 1], corners[3 * i + 2]))
                .Plus(body.Position);
        for (int i = 0; i < wanted; i++)
        {
            Check.Equal(game.Client.GetTriangles(id, corners, surface, i), wanted);
            Vec3 centre = corner(0).Plus(corner(1)).Plus(corner(2)).Times(1.0 / 3);
            Vec3 normal = corner(1).Minus(corner(0)).Cross(corner(2).Minus(corner(0))).Unit().Times(outward);
            // From inside, a ray this long would meet the box's far side first.
            Vec3 outside = centre.Plus(normal.Times(7));
            Check.That(game.Client.CastRay(outside, centre.Minus(normal), out Hit hit), "a hit");
            Check.Near(hit.Point, centre, 0.02);
            Check.Near(hit.Normal, normal, 0.01);
            Check.Equal(hit.Hookable, surface[0] != Surface.Unhookable);
        }
    }

    public static void TrianglesFaceOutwardAndPlatformsCarryTheirs()
    {
        foreach (Axes axes in new[] { Axes.Unity, Axes.RightHanded })
        {
            using (var game = new Game(axes))
            {
                game.Play(new Controls(), 3);
                CheckTriangles(game, 0, 36, axes == Axes.Unity ? 1 : -1);
                CheckTriangles(game, game.First(Kind.Platform), 12, axes == Axes.Unity ? 1 : -1);
            }
        }
    }
}
