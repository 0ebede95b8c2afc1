// A source passes from the left to the right, with the calls on the threads that Unity makes them on.
// Usage: mono Walk.exe ROOM > ears.f32

using System;
using System.IO;
using System.Threading;
using Panaural;

static class Walk
{
    const int Frames = 1024, Channels = 2, Blocks = 40;

    static int Main(string[] arguments)
    {
        using (var room = new Room(arguments[0], 48000, Frames))
        using (var output = new BinaryWriter(Console.OpenStandardOutput()))
        {
            var ahead = Vector.FromUnity(-1, 0, 0);
            room.MoveListener(Vector.FromUnity(-1, 1.6f, -2), ahead, Vector.FromUnity(0, 1, 0));
            uint source = room.AddSource(Vector.FromUnity(-2, 1.6f, -3));
            room.Settle();

            int done = 0, faults = 0;
            var audio = new Thread(() =>
            {
                var random = new Random(0);
                var data = new float[Frames * Channels];
                for (; done < Blocks; Interlocked.Increment(ref done))
                {
                    for (int at = 0; at < data.Length; at++) data[at] = 0.2f * (float)(random.NextDouble() - 0.5);
                    // OnAudioFilterRead of the source, and then that of the listener.
                    if (room.Feed(source, data, Channels) != Status.Ok) faults++;
                    if (room.Render(data, Channels) != Status.Ok) faults++;
                    foreach (float sample in data) output.Write(sample);
                    Thread.Sleep(1000 * Frames / 48000);
                }
            });
            audio.Start();
            // Update, once for each picture.
            while (!audio.Join(16))
                room.MoveSource(source, Vector.FromUnity(-2, 1.6f, -3 + 2f * Volatile.Read(ref done) / Blocks), ahead);
            return faults;
        }
    }
}
