// Put this on an empty object in a scene that has a camera and a light. Click to take the mouse. WASD runs,
// Space jumps, the mouse buttons hook, Shift and Ctrl reel, and Escape frees the mouse.
using System.Collections.Generic;
using Grapnel;
using UnityEngine;
using UnityEngine.Rendering;

public sealed class GrapnelSwing : MonoBehaviour
{
    public string address = "127.0.0.1:7777";
    public string playerName = "Unity";
    [Tooltip("To play offline: the output of grapnel-sim compile, named *.bytes")]
    public TextAsset offlineLevel;
    [Tooltip("For the level, the bodies and the ropes")]
    public Material material;

    const float CameraDistance = 6, DegreesPerCount = 2;
    static readonly Kind[] Kinds =
        { Kind.Platform, Kind.Player, Kind.Aircraft, Kind.Boomerang, Kind.Crate, Kind.Bullet };

    readonly Dictionary<ulong, Mesh> scenery = new Dictionary<ulong, Mesh>(); // 0 is the level
    readonly ulong[] ids = new ulong[4096];
    Client client;
    Mesh cube;
    ulong levelHash;
    float yaw, pitch;

    void OnEnable()
    {
        var options = new ClientOptions { Name = playerName };
        client = offlineLevel ? Client.Offline(offlineLevel.bytes, options) : Client.Connect(address, options);
        GameObject primitive = GameObject.CreatePrimitive(PrimitiveType.Cube);
        cube = primitive.GetComponent<MeshFilter>().sharedMesh;
        if (!material) material = primitive.GetComponent<MeshRenderer>().sharedMaterial;
        Destroy(primitive);
    }

    // The editor calls this before it reloads scripts, too.
    void OnDisable()
    {
        client?.Dispose();
        ForgetScenery();
    }

    void Update()
    {
        client.SetControls(ReadControls());
        client.Update(Time.realtimeSinceStartupAsDouble);
        if (client.State == ClientState.Closed)
        {
            Debug.LogError("Grapnel: " + client.StatusText.ToString());
            enabled = false;
            return;
        }
        while (client.PollEvent(out GameEvent happened))
            if (happened.Type.Is("chat")) Debug.Log(happened.Name.ToString() + ": " + happened.Text.ToString());

        if (client.LevelHash != levelHash) ForgetScenery();
        levelHash = client.LevelHash;
        if (levelHash == 0) return;
        Graphics.DrawMesh(SceneryOf(0), Matrix4x4.identity, material, 0);
        foreach (Kind kind in Kinds)
        {
            int count = Mathf.Min(client.List(kind, ids), ids.Length);
            for (int i = 0; i < count; i++) DrawBody(ids[i]);
        }
        if (client.TryGetBody(client.PlayerId, out Body self)) PlaceCamera(self.Position);
    }

    Controls ReadControls()
    {
        if (Input.GetMouseButtonDown(0)) Cursor.lockState = CursorLockMode.Locked;
        if (Input.GetKey(KeyCode.Escape)) Cursor.lockState = CursorLockMode.None;
        yaw += DegreesPerCount * Input.GetAxis("Mouse X");
        pitch = Mathf.Clamp(pitch - DegreesPerCount * Input.GetAxis("Mouse Y"), -89, 89);
        var controls = new Controls
        {
            Yaw = yaw,
            Pitch = pitch,
            MoveRight = Input.GetAxis("Horizontal"),
            MoveForward = Input.GetAxis("Vertical"),
        };
        if (Input.GetKey(KeyCode.Space)) controls.Buttons |= Buttons.Jump;
        if (Input.GetKey(KeyCode.Mouse0)) controls.Buttons |= Buttons.Hook;
        if (Input.GetKey(KeyCode.Mouse1)) controls.Buttons |= Buttons.Hook2;
        if (Input.GetKey(KeyCode.LeftShift)) controls.Buttons |= Buttons.ReelIn;
        if (Input.GetKey(KeyCode.LeftControl)) controls.Buttons |= Buttons.ReelOut;
        return controls;
    }

    void DrawBody(ulong id)
    {
        if (!client.TryGetBody(id, out Body body) || (body.Flags & BodyFlags.Hidden) != 0) return;
        Vector3 size = Vector3.Max((Vector3)body.HalfSize * 2, Vector3.one * 0.2f);
        if (body.Kind == Kind.Platform) Draw(SceneryOf(id), body.Position, body.Rotation, Vector3.one);
        else Draw(cube, body.Position, body.Rotation, size);

        for (int hand = 0; hand < Limits.Hands; hand++)
        {
            if (!client.TryGetRope(id, hand, out Rope rope)) continue;
            for (int i = 1; i < rope.PointCount; i++)
            {
                Vector3 from = rope[i - 1], along = (Vector3)rope[i] - from;
                size = new Vector3(0.05f, 0.05f, along.magnitude);
                Draw(cube, from + along * 0.5f, Quaternion.LookRotation(along), size);
            }
        }
    }

    void Draw(Mesh mesh, Vector3 centre, Quaternion rotation, Vector3 size) =>
        Graphics.DrawMesh(mesh, Matrix4x4.TRS(centre, rotation, size), material, 0);

    // Behind the player and above, but never beyond a wall.
    void PlaceCamera(Vector3 player)
    {
        Quaternion aim = Quaternion.Euler(pitch, yaw, 0);
        Vector3 wanted = player + aim * new Vector3(0, 1.5f, -CameraDistance);
        if (client.CastRay(player, wanted, out Hit wall)) wanted = Vector3.Lerp(player, wall.Point, 0.9f);
        Camera.main.transform.SetPositionAndRotation(wanted, aim);
    }

    Mesh SceneryOf(ulong body)
    {
        if (scenery.TryGetValue(body, out Mesh mesh)) return mesh;
        var corners = new float[9 * client.GetTriangles(body)];
        client.GetTriangles(body, corners);
        var vertices = new Vector3[corners.Length / 3];
        var indices = new int[vertices.Length];
        for (int i = 0; i < vertices.Length; i++)
        {
            vertices[i] = new Vector3(corners[3 * i], corners[3 * i + 1], corners[3 * i + 2]);
            indices[i] = i;
        }
        mesh = new Mesh { indexFormat = IndexFormat.UInt32, vertices = vertices, triangles = indices };
        mesh.RecalculateNormals();
        return scenery[body] = mesh;
    }

    void ForgetScenery()
    {
        foreach (Mesh mesh in scenery.Values) Destroy(mesh);
        scenery.Clear();
    }
}
