// Makes animation clips from an fxbake atlas or flipbook. Put this file in a folder called Editor,
// select the atlas's first .json file, and choose Assets > Create > fxbake Animation Clips.
// Clips that exist are updated in place, so animators that use them keep working.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Runtime.Serialization;
using System.Runtime.Serialization.Json;
using UnityEditor;
using UnityEngine;

public static class FxbakeClips
{
    [DataContract]
    public class Page
    {
        [DataMember] public Dictionary<string, Frame> frames;
        [DataMember] public Dictionary<string, string[]> animations;
        [DataMember] public Dictionary<string, string[]> multipage_animations;
        [DataMember] public Dictionary<string, bool> loops;
        [DataMember] public Meta meta;
    }

    [DataContract]
    public class Frame
    {
        [DataMember] public float duration;
    }

    [DataContract]
    public class Meta
    {
        [DataMember] public string image;
        [DataMember] public string[] related_multi_packs;
    }

    [MenuItem("Assets/Create/fxbake Animation Clips")]
    public static void CreateForSelection()
    {
        Create(AssetDatabase.GetAssetPath(Selection.activeObject));
    }

    public static void Create(string jsonPath)
    {
        string folder = Path.GetDirectoryName(jsonPath).Replace('\\', '/');
        Func<string, string> beside = link => folder + "/" + Uri.UnescapeDataString(link);
        Page first = Read(jsonPath);
        var others = (first.meta.related_multi_packs ?? new string[0]).Select(beside).Select(Read);
        List<Page> pages = others.Prepend(first).ToList();
        ILookup<string, Sprite> sprites = pages
            .SelectMany(page => AssetDatabase.LoadAllAssetsAtPath(beside(page.meta.image)).OfType<Sprite>())
            .ToLookup(sprite => sprite.name);
        var frames = pages.SelectMany(page => page.frames).ToLookup(frame => frame.Key, frame => frame.Value);

        foreach (Page page in pages)
        {
            var spanning = page.multipage_animations ?? new Dictionary<string, string[]>();
            foreach (var animation in page.animations.Concat(spanning))
            {
                var played = animation.Value.Select(name => (sprites[name].First(), frames[name].First().duration / 1000));
                string file = Path.GetFileNameWithoutExtension(jsonPath) + "." + animation.Key.Replace('/', '.');
                Save(folder + "/" + file + ".anim", played.ToList(), page.loops[animation.Key]);
            }
        }
        AssetDatabase.SaveAssets();
    }

    static Page Read(string path)
    {
        var settings = new DataContractJsonSerializerSettings { UseSimpleDictionaryFormat = true };
        using (FileStream file = File.OpenRead(path))
        {
            return (Page)new DataContractJsonSerializer(typeof(Page), settings).ReadObject(file);
        }
    }

    static void Save(string path, List<(Sprite sprite, float seconds)> played, bool loops)
    {
        AnimationClip clip = AssetDatabase.LoadAssetAtPath<AnimationClip>(path);
        if (clip == null)
        {
            clip = new AnimationClip();
            AssetDatabase.CreateAsset(clip, path);
        }
        float tick = played.Min(frame => frame.seconds);
        var keys = new List<ObjectReferenceKeyframe>();
        float time = 0;
        foreach (var frame in played)
        {
            keys.Add(new ObjectReferenceKeyframe { time = time, value = frame.sprite });
            time += frame.seconds;
        }
        // A clip ends one tick after its last key, so a longer last frame needs a second key.
        if (played.Last().seconds > 1.01f * tick)
        {
            keys.Add(new ObjectReferenceKeyframe { time = time - tick, value = played.Last().sprite });
        }
        clip.frameRate = 1 / tick;
        var binding = EditorCurveBinding.PPtrCurve("", typeof(SpriteRenderer), "m_Sprite");
        AnimationUtility.SetObjectReferenceCurve(clip, binding, keys.ToArray());
        AnimationClipSettings settings = AnimationUtility.GetAnimationClipSettings(clip);
        settings.loopTime = loops;
        AnimationUtility.SetAnimationClipSettings(clip, settings);
        EditorUtility.SetDirty(clip);
    }
}
