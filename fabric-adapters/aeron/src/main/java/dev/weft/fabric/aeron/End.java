package dev.weft.fabric.aeron;

/** The two ends of a link. */
enum End {
    BROKER(0),
    CLIENT(1);

    private final int index;

    End(int index) {
        this.index = index;
    }

    int index() {
        return index;
    }

    End other() {
        return this == BROKER ? CLIENT : BROKER;
    }

    /** The stream that this end writes. */
    int streamId(int linkId) {
        return 2 * linkId + index;
    }
}
