// The part of Unity's editor API that examples/unity/FxbakeClips.cs calls, so that it can be compiled and run.
// usage: mono clips.exe ATLAS.json    Prints each clip's file, whether it loops, and its keys.

using System;
using System.IO;
using System.Linq;
using System.Text.RegularExpressions;

namespace UnityEngine
{
    public class Object { public string name; }
    public class Sprite : Object { }
    public class SpriteRenderer : Object { }
    public class AnimationClip : Object { public float frameRate; public string keys; }
}

namespace UnityEditor
{
    using UnityEngine;

    public class MenuItem : Attribute { public MenuItem(string path) { } }
    public class AnimationClipSettings { public bool loopTime; }
    public struct ObjectReferenceKeyframe { public float time; public Object value; }
    public static class Selection { public static Object activeObject; }
    public static class EditorUtility { public static void SetDirty(Object target) { } }

    public struct EditorCurveBinding
    {
        public static EditorCurveBinding PPtrCurve(string path, Type type, string property) => new EditorCurveBinding();
    }

    public static class AssetDatabase
    {
        public static string GetAssetPath(Object asset) => asset.name;
        public static T LoadAssetAtPath<T>(string path) where T : Object => null;
        public static void CreateAsset(Object asset, string path) => asset.name = path;
        public static void SaveAssets() { }

        public static Object[] LoadAllAssetsAtPath(string path) =>
            Regex.Matches(File.ReadAllText(path + ".meta"), "second: \"?([^\"\n]*)").Cast<Match>()
                .Select(match => new Sprite { name = match.Groups[1].Value }).ToArray();
    }

    public static class AnimationUtility
    {
        public static AnimationClipSettings GetAnimationClipSettings(AnimationClip clip) => new AnimationClipSettings();

        public static void SetObjectReferenceCurve(AnimationClip clip, EditorCurveBinding binding, ObjectReferenceKeyframe[] keys) =>
            clip.keys = string.Join(" ", keys.Select(key => key.value.name + "=" + Math.Round(1000 * key.time)));

        public static void SetAnimationClipSettings(AnimationClip clip, AnimationClipSettings settings) =>
            Console.WriteLine(clip.name + " " + settings.loopTime + " " + clip.keys);
    }

    static class Program
    {
        static void Main(string[] arguments)
        {
            Selection.activeObject = new Object { name = arguments[0] };
            FxbakeClips.CreateForSelection();
        }
    }
}
