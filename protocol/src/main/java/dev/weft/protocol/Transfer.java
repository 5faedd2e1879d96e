package dev.weft.protocol;

/** A large payload on its way out. What must stay in order behind it waits until it is done. */
public final class Transfer {
    final int id;
    final Body payload;
    int sent;

    Transfer(int id, Body payload) {
        this.id = id;
        this.payload = payload;
    }

    /** How many bytes are in the session. */
    public int sent() {
        return sent;
    }

    /** Whether the last chunk is in the session. */
    public boolean isDone() {
        return sent == payload.length();
    }
}
