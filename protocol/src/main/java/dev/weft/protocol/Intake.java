package dev.weft.protocol;

/**
 * How much one session may bring in.
 *
 * @param window the allowance that the other end is given at first, and given again as long as the pool has room
 * @param growth how that may grow for a busy sender
 * @param unpaid the part of each allowance that no pool pays for, where there may be more senders than one has room for
 * @param small pays for allowances, and for the records that are kept
 * @param large pays for payloads that come in chunks; it is apart so that they cannot crowd small messages out
 * @param maxMessageLength the largest payload
 * @param payloads provides the arrays for payloads that come in chunks
 */
public record Intake(
        int window,
        Window.Growth growth,
        int unpaid,
        MemoryPool small,
        MemoryPool large,
        int maxMessageLength,
        PayloadStore payloads) {
    /** Three quarters of a window must hold any record, or the sender could wait for a grant that is never due. */
    public static final int MIN_WINDOW = 32 * 1024;

    /** Gives each large payload a new array of just its length, which the handler may keep. */
    public Intake(int window, MemoryPool small, MemoryPool large, int maxMessageLength) {
        this(window, Window.Growth.none(), 0, small, large, maxMessageLength, new PayloadStore(0));
    }

    /** For a sender without an allowance: whether a message could be kept now. */
    public boolean hasRoomFor(int length, boolean isLarge) {
        MemoryPool payer = isLarge ? large : small;
        boolean hasRoom = payer.tryTake(length);
        payer.give(hasRoom ? length : 0);
        return hasRoom;
    }
}
