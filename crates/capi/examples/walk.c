/* A talker walks past a listener, and a door opens. Usage: walk ROOM [BLOCKS [DOOR]] > ears.f32 */

#include <stdio.h>
#include <stdlib.h>

#include "panaural.h"

enum { FRAMES = 256, EARS = 2 };

static void check(PanauralStatus status, const char *what) {
    if (status == PANAURAL_STATUS_OK) return;
    fprintf(stderr, "cannot %s (%d): %s\n", what, (int)status, panaural_last_error());
    exit(1);
}

int main(int count, char **arguments) {
    const PanauralVector ahead = {1, 0, 0}, up = {0, 0, 1};
    const int blocks = count > 2 ? atoi(arguments[2]) : 150;
    PanauralSetup setup = panaural_default_setup();
    PanauralRoom room;
    PanauralSource talker;
    float dry[FRAMES], ears[FRAMES * EARS];

    setup.block_frames = FRAMES;
    setup.most_sources = 4;
    setup.budget = 1;
    check(panaural_open(count > 1 ? arguments[1] : NULL, &setup, &room), "open the room");
    check(panaural_move_listener(room, (PanauralVector){1, 2, 1.6f}, ahead, up), "place the listener");
    check(panaural_add_source(room, (PanauralVector){2, 3, 1.6f}, "talker", &talker), "add the source");
    if (count > 3) check(panaural_open_door(room, arguments[3], 1), "open the door");

    for (int block = 0; block < blocks; block++) {
        /* The game's thread does this, at its own pace. */
        const PanauralVector place = {2, 3 - 2.0f * (float)block / (float)blocks, 1.6f};
        check(panaural_move_source(room, talker, place, (PanauralVector){-1, 0, 0}), "move the source");
        /* This program runs faster than real time, so it lets the simulation catch up. A game need not. */
        if (block % 50 == 0) check(panaural_settle(room), "simulate");

        /* The audio thread does this. */
        for (int frame = 0; frame < FRAMES; frame++) dry[frame] = 0.2f * ((float)rand() / (float)RAND_MAX - 0.5f);
        check(panaural_feed(room, talker, dry, FRAMES), "feed the source");
        check(panaural_render(room, ears, FRAMES, EARS), "render");
        fwrite(ears, sizeof ears, 1, stdout);
    }
    check(panaural_close(room), "close the room");
    return 0;
}
