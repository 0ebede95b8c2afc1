// panaural's real-time interface for C#. The manual is docs/games.md.

using System;
using System.Runtime.InteropServices;
using System.Text;

namespace Panaural
{
    public enum Status { Ok, Null, Stale, Argument, Full, Busy, Failed, Panicked }

    /// <summary>In metres, in the room's frame: right-handed, with +z up.</summary>
    [StructLayout(LayoutKind.Sequential)]
    public struct Vector
    {
        public float X, Y, Z;

        public Vector(float x, float y, float z) { X = x; Y = y; Z = z; }

        /// <summary>A point or a direction of a room that `panaural export` wrote, as Unity imports it.</summary>
        public static Vector FromUnity(float x, float y, float z) { return new Vector(-x, -z, y); }
    }

    public sealed class PanauralException : Exception
    {
        public readonly Status Status;

        public PanauralException(Status status, string message) : base(message) { Status = status; }
    }

    /// <summary>Feed and Render are for the audio thread. They return a status, since throwing would allocate.</summary>
    public sealed class Room : IDisposable
    {
        const string Library = "panaural_c";
        readonly ulong handle;
        readonly float[] mono;

        /// <summary>A null microphone is binaural.</summary>
        public Room(string path, int sampleRate, int blockFrames, int mostSources = 64, float budget = 0.25f, string microphone = null)
        {
            var name = GCHandle.Alloc(Utf8(microphone), GCHandleType.Pinned);
            var setup = new Setup
            {
                SampleRate = (uint)sampleRate, BlockFrames = (uint)blockFrames, MostSources = (uint)mostSources,
                Budget = budget, Microphone = microphone == null ? IntPtr.Zero : name.AddrOfPinnedObject(),
            };
            try { Check(panaural_open(Utf8(path), ref setup, out handle)); }
            finally { name.Free(); }
            mono = new float[blockFrames];
        }

        /// <summary>A null directivity is omnidirectional.</summary>
        public uint AddSource(Vector position, string directivity = null)
        {
            uint source;
            Check(panaural_add_source(handle, position, Utf8(directivity), out source));
            return source;
        }

        public void RemoveSource(uint source) { Check(panaural_remove_source(handle, source)); }

        public void MoveSource(uint source, Vector position, Vector facing) { Check(panaural_move_source(handle, source, position, facing)); }

        public void MoveListener(Vector position, Vector facing, Vector up) { Check(panaural_move_listener(handle, position, facing, up)); }

        public void OpenDoor(string name, float share) { Check(panaural_open_door(handle, Utf8(name), share)); }

        public void SetBudget(float budget) { Check(panaural_set_budget(handle, budget)); }

        public void Settle() { Check(panaural_settle(handle)); }

        /// <summary>For a source's OnAudioFilterRead: takes the mean of its channels, and leaves it silent.</summary>
        public Status Feed(uint source, float[] data, int channels)
        {
            if (channels < 1 || data.Length != mono.Length * channels) return Status.Argument;
            Array.Clear(mono, 0, mono.Length);
            for (int at = 0; at < data.Length; at++) mono[at / channels] += data[at] / channels;
            Array.Clear(data, 0, data.Length);
            return panaural_feed(handle, source, mono, (uint)mono.Length);
        }

        /// <summary>For the listener's OnAudioFilterRead: overwrites the block.</summary>
        public Status Render(float[] data, int channels)
        {
            return channels < 1 ? Status.Argument : panaural_render(handle, data, (uint)(data.Length / channels), (uint)channels);
        }

        public void Dispose() { panaural_close(handle); }

        static byte[] Utf8(string text) { return text == null ? null : Encoding.UTF8.GetBytes(text + "\0"); }

        static void Check(Status status)
        {
            if (status == Status.Ok) return;
            throw new PanauralException(status, status == Status.Failed ? Marshal.PtrToStringUTF8(panaural_last_error()) : status.ToString());
        }

        [StructLayout(LayoutKind.Sequential)]
        struct Setup
        {
            public uint SampleRate, BlockFrames, MostSources;
            public float Budget;
            public IntPtr Microphone, Hrtf;
        }

        [DllImport(Library)] static extern IntPtr panaural_last_error();
        [DllImport(Library)] static extern Status panaural_open(byte[] path, ref Setup setup, out ulong room);
        [DllImport(Library)] static extern Status panaural_close(ulong room);
        [DllImport(Library)] static extern Status panaural_add_source(ulong room, Vector position, byte[] directivity, out uint source);
        [DllImport(Library)] static extern Status panaural_remove_source(ulong room, uint source);
        [DllImport(Library)] static extern Status panaural_move_source(ulong room, uint source, Vector position, Vector facing);
        [DllImport(Library)] static extern Status panaural_move_listener(ulong room, Vector position, Vector facing, Vector up);
        [DllImport(Library)] static extern Status panaural_open_door(ulong room, byte[] name, float share);
        [DllImport(Library)] static extern Status panaural_set_budget(ulong room, float budget);
        [DllImport(Library)] static extern Status panaural_settle(ulong room);
        [DllImport(Library)] static extern Status panaural_feed(ulong room, uint source, float[] samples, uint frames);
        [DllImport(Library)] static extern Status panaural_render(ulong room, [Out] float[] samples, uint frames, uint channels);
    }
}
