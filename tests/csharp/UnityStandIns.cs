// The shapes of the Unity types that the sample uses, so that it is compiled against the binding. Never run.
namespace UnityEngine.Rendering
{
    public enum IndexFormat { UInt32 }
}

namespace UnityEngine
{
    public enum KeyCode { Escape, Space, Mouse0, Mouse1, LeftShift, LeftControl }
    public enum CursorLockMode { None, Locked }
    public enum PrimitiveType { Cube }

    public class Object
    {
        public static extern implicit operator bool(Object thing);
        public static extern void Destroy(Object thing);
    }

    public struct Vector3
    {
        public float x, y, z, magnitude;
        public static Vector3 one;
        public extern Vector3(float x, float y, float z);
        public static extern Vector3 operator +(Vector3 a, Vector3 b);
        public static extern Vector3 operator -(Vector3 a, Vector3 b);
        public static extern Vector3 operator *(Vector3 a, float scale);
        public static extern Vector3 Max(Vector3 a, Vector3 b);
        public static extern Vector3 Lerp(Vector3 a, Vector3 b, float t);
    }

    public struct Quaternion
    {
        public extern Quaternion(float x, float y, float z, float w);
        public static extern Vector3 operator *(Quaternion rotation, Vector3 point);
        public static extern Quaternion Euler(float x, float y, float z);
        public static extern Quaternion LookRotation(Vector3 forward);
    }

    public struct Matrix4x4
    {
        public static Matrix4x4 identity;
        public static extern Matrix4x4 TRS(Vector3 position, Quaternion rotation, Vector3 scale);
    }

    public class Mesh : Object
    {
        public Rendering.IndexFormat indexFormat;
        public Vector3[] vertices;
        public int[] triangles;
        public extern void RecalculateNormals();
    }

    public class GameObject : Object
    {
        public static extern GameObject CreatePrimitive(PrimitiveType type);
        public extern T GetComponent<T>();
    }

    public static class Input
    {
        public static extern bool GetKey(KeyCode key);
        public static extern bool GetMouseButtonDown(int button);
        public static extern float GetAxis(string name);
    }

    public static class Mathf
    {
        public static extern int Min(int a, int b);
        public static extern float Clamp(float value, float min, float max);
    }

    public static class Debug
    {
        public static extern void Log(object message);
        public static extern void LogError(object message);
    }

    public class Material : Object { }
    public class MonoBehaviour : Object { public bool enabled; }
    public class TextAsset : Object { public byte[] bytes; }
    public class MeshFilter { public Mesh sharedMesh; }
    public class MeshRenderer { public Material sharedMaterial; }
    public class Transform { public extern void SetPositionAndRotation(Vector3 position, Quaternion rotation); }
    public class Camera { public static Camera main; public Transform transform; }
    public class TooltipAttribute : System.Attribute { public TooltipAttribute(string text) { } }
    public static class Cursor { public static CursorLockMode lockState; }
    public static class Time { public static double realtimeSinceStartupAsDouble; }

    public static class Graphics
    {
        public static extern void DrawMesh(Mesh mesh, Matrix4x4 at, Material material, int layer);
    }
}
