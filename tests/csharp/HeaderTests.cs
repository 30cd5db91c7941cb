// The binding against grapnel.h: whatever the header declares must be there, with its types, places and values.
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using System.Text;
using System.Text.RegularExpressions;
using Grapnel;

static class HeaderTests
{
    const BindingFlags Members = BindingFlags.Instance | BindingFlags.Public | BindingFlags.NonPublic;

    static readonly string Header =
        Regex.Replace(File.ReadAllText(Program.HeaderPath), @"(?s:/\*.*?\*/)|(?m:^#.*)", " ");

    static readonly Dictionary<string, Type> Renamed = new Dictionary<string, Type>
    {
        ["uint8_t"] = typeof(byte), ["char"] = typeof(byte), ["int32_t"] = typeof(int),
        ["uint32_t"] = typeof(uint), ["uint64_t"] = typeof(ulong), ["gn_id"] = typeof(ulong),
        ["size_t"] = typeof(UIntPtr), ["float"] = typeof(float), ["double"] = typeof(double),
        ["bool"] = typeof(bool), ["void"] = typeof(void),
        ["gn_state"] = typeof(ClientState), ["gn_event"] = typeof(GameEvent),
        ["gn_button"] = typeof(ButtonInfo),
        ["gn_weapon"] = typeof(Weapon),
        ["gn_value"] = typeof(ModeValue), ["gn_value_type"] = typeof(ModeValueType),
    };

    static readonly Dictionary<Type, string> Prefixes = new Dictionary<Type, string>
    {
        [typeof(Limits)] = "", [typeof(ClientState)] = "state", [typeof(CloseReason)] = "close",
        [typeof(Buttons)] = "button", [typeof(Kind)] = "kind", [typeof(BodyFlags)] = "body",
        [typeof(Surface)] = "surface", [typeof(TransportStatus)] = "transport",
        [typeof(VolumeKind)] = "volume",
        [typeof(ModeValueType)] = "value",
    };

    static string Plain(string name) => name.Replace("_", "").ToLowerInvariant();

    static IEnumerable<Match> Find(string pattern, string text) => Regex.Matches(text, pattern).Cast<Match>();

    static Type TypeFor(string name) => Renamed.ContainsKey(name) ? Renamed[name] :
        typeof(Client).Assembly.GetTypes().FirstOrDefault(type =>
            type.IsValueType && Plain("gn" + type.Name.Replace("Native", "")) == Plain(name));

    // `declaration` is C, such as "const gn_vec3 *min".
    static bool Agrees(string declaration, Type type)
    {
        Type wanted = TypeFor(Regex.Match(declaration.Replace("const ", ""), @"\w+").Value);
        if (declaration.Contains("*"))
        {
            if (type == typeof(IntPtr) || type == typeof(Utf8Text)) return true;
            if (!type.HasElementType) return false;
            type = type.GetElementType();
        }
        return type == wanted || (type.IsEnum && Enum.GetUnderlyingType(type) == wanted);
    }

    // The compiler is the judge of what the header means.
    static void AssertInC(IEnumerable<string> conditions)
    {
        var start = new ProcessStartInfo("cc", $"-fsyntax-only -include \"{Program.HeaderPath}\" -x c -")
            { UseShellExecute = false, RedirectStandardInput = true };
        using (Process compiler = Process.Start(start))
        {
            using (var input = new StreamWriter(compiler.StandardInput.BaseStream, Encoding.ASCII))
                foreach (string condition in conditions)
                    input.WriteLine($"_Static_assert({condition}, \"C# has {condition}\");");
            compiler.WaitForExit();
            Check.That(compiler.ExitCode == 0, "C to agree");
        }
    }

    public static void EveryFunctionIsBoundWithItsTypesAndIsUsed()
    {
        List<Match> functions = Find(@"([\w *]+?)\b(gn_\w+)\(([^)]*)\);", Header).ToList();
        Check.Equal(functions.Count, Find(@"\bgn_\w+\(", Header).Count());
        string runtime = string.Concat(
            Directory.GetFiles(Path.GetDirectoryName(Program.HeaderPath) + "/../../csharp/Runtime")
                .Select(File.ReadAllText));
        foreach (Match function in functions)
        {
            string name = function.Groups[2].Value;
            MethodInfo method = typeof(Native).GetMethod(name);
            Check.That(method != null && runtime.Contains($"Native.{name}("), $"a binding and a use of {name}");
            Marshal.Prelink(method);
            string[] theirs = function.Groups[3].Value.Split(',').Where(part => part != "void").ToArray();
            Type[] ours = method.GetParameters().Select(parameter => parameter.ParameterType).ToArray();
            Check.That(theirs.Length == ours.Length && theirs.Zip(ours, Agrees).All(agrees => agrees) &&
                       Agrees(function.Groups[1].Value, method.ReturnType), $"the types of {function.Value}");
            Check.That(method.ReturnType != typeof(bool) ||
                       method.ReturnParameter.GetCustomAttribute<MarshalAsAttribute>()?.Value == UnmanagedType.U1,
                       $"a one-byte bool from {name}");
        }
        Check.Equal(typeof(Native).GetMethods(BindingFlags.Public | BindingFlags.Static).Length, functions.Count);
    }

    // "double x, *y;" gives "double x" and "double *y". A pointer to a function gives "void *name".
    static IEnumerable<string> Declarations(string body) =>
        from line in Regex.Replace(body, @"[\w *]+\(\*(\w+)\)\([^)]*\)", "void *$1")
            .Replace("const ", "").Split(';')
        let parts = Regex.Match(line, @"(?s)(\w+)(.+)")
        where parts.Success
        from member in parts.Groups[2].Value.Split(',')
        select parts.Groups[1].Value + " " + member.Trim();

    static IEnumerable<string> LayoutOf(string name, string body)
    {
        Type type = TypeFor(name);
        Check.That(type != null, "a struct for " + name);
        Check.Equal(type.GetFields(Members).Length, Declarations(body).Count());
        yield return $"sizeof({name}) == {Marshal.SizeOf(type)}";
        foreach (string declaration in Declarations(body))
        {
            string member = Regex.Match(declaration, @" \*?(\w+)").Groups[1].Value;
            FieldInfo field = type.GetFields(Members).FirstOrDefault(found => Plain(found.Name) == Plain(member));
            Check.That(field != null && (declaration.Contains("[") || Agrees(declaration, field.FieldType)),
                       $"{declaration} in {type}");
            yield return $"offsetof({name}, {member}) == {Marshal.OffsetOf(type, field.Name)}";
        }
    }

    public static void EveryStructHasTheLayoutThatTheCompilerGivesIt()
    {
        List<Match> structs = Find(@"typedef struct (gn_\w+) \{([^}]*)\}", Header).ToList();
        Check.That(structs.Count >= 13, "to find the structs");
        AssertInC(structs.SelectMany(found => LayoutOf(found.Groups[1].Value, found.Groups[2].Value)).ToList());
    }

    public static void EveryConstantHasItsValue()
    {
        Dictionary<string, object> ours =
            (from pair in Prefixes
             from field in pair.Key.GetFields(BindingFlags.Public | BindingFlags.Static)
             select new { Name = Plain("gn" + pair.Value + field.Name), Value = field.GetRawConstantValue() })
            .ToDictionary(constant => constant.Name, constant => constant.Value);
        List<string> theirs = Find(@"\bGN_\w+", Header).Select(found => found.Value).Distinct().ToList();
        foreach (string name in theirs) Check.That(ours.ContainsKey(Plain(name)), "a constant for " + name);
        Check.Equal(ours.Count, theirs.Count);
        AssertInC(theirs.Select(name => $"{name} == {ours[Plain(name)]}"));
    }
}
