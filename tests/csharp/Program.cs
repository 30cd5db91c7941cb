// tests.exe HEADER LEVEL REPLAY ADDRESS: runs every public static method of the classes named *Tests.
using System;
using System.Linq;
using System.Reflection;
using Grapnel;

static class Program
{
    public static string HeaderPath, LevelPath, ReplayPath, Address;

    static int Main(string[] arguments)
    {
        HeaderPath = arguments[0];
        LevelPath = arguments[1];
        ReplayPath = arguments[2];
        Address = arguments[3];
        int failures = 0;
        foreach (MethodInfo test in typeof(Program).Assembly.GetTypes().Where(type => type.Name.EndsWith("Tests"))
                     .SelectMany(type => type.GetMethods(BindingFlags.Public | BindingFlags.Static)))
        {
            try
            {
                test.Invoke(null, null);
                Console.WriteLine($"ok      {test.Name}");
            }
            catch (TargetInvocationException failure)
            {
                Console.WriteLine($"FAILED  {test.Name}: {failure.InnerException}");
                failures++;
            }
        }
        return failures == 0 ? 0 : 1;
    }
}

static class Check
{
    public static void That(bool condition, string expectation)
    {
        if (!condition) throw new Exception("expected " + expectation);
    }

    public static void Equal<T>(T value, T wanted) => That(Equals(value, wanted), $"{wanted}, found {value}");

    public static void Near(Vec3 v, Vec3 wanted, double tolerance) =>
        That(v.Minus(wanted).Length() <= tolerance, $"{wanted.X} {wanted.Y} {wanted.Z}, found {v.X} {v.Y} {v.Z}");

    public static void Throws<T>(Action action) where T : Exception
    {
        try { action(); }
        catch (T) { return; }
        That(false, typeof(T).Name);
    }
}

// These formulas are the same in either handedness.
static class Vectors
{
    public static Vec3 Plus(this Vec3 a, Vec3 b) => new Vec3(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
    public static Vec3 Minus(this Vec3 a, Vec3 b) => a.Plus(b.Times(-1));
    public static Vec3 Times(this Vec3 v, double s) => new Vec3(v.X * s, v.Y * s, v.Z * s);
    public static double Length(this Vec3 v) => Math.Sqrt(v.X * v.X + v.Y * v.Y + v.Z * v.Z);
    public static Vec3 Unit(this Vec3 v) => v.Times(1 / v.Length());

    public static Vec3 Cross(this Vec3 a, Vec3 b) =>
        new Vec3(a.Y * b.Z - a.Z * b.Y, a.Z * b.X - a.X * b.Z, a.X * b.Y - a.Y * b.X);

    public static Vec3 Rotate(this Quat q, Vec3 v)
    {
        Vec3 axis = new Vec3(q.X, q.Y, q.Z), twice = axis.Cross(v).Times(2);
        return v.Plus(twice.Times(q.W)).Plus(axis.Cross(twice));
    }
}
