package dev.weft.protocol;

import dev.weft.protocol.sbe.Policy;
import java.nio.ByteBuffer;

/**
 * What a subscription asks for. The arrays never change.
 *
 * @param group empty unless the policy is that of a group
 * @param memberId decides which keys it gets in a keyed group
 * @param maxMessages with {@code maxBytes}, the size of the broker's buffer under a policy that drops or fails
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record Terms(byte[] pattern, Policy policy, byte[] group, long memberId, int maxMessages, int maxBytes) {
    /** The most bytes that a buffer may be given. */
    public static final int MAX_BUFFER_BYTES = 1 << 30;

    public Terms {
        if (group.length > Wire.MAX_NAME_LENGTH
                || maxMessages < 1
                || maxBytes < 1
                || maxBytes > MAX_BUFFER_BYTES
                || policy == Policy.NULL_VAL) {
            throw new IllegalArgumentException("a subscription's policy, group or buffer is out of range");
        }
    }

    /** Whether each message goes to one of several that have these terms. */
    public boolean isGroup() {
        return policy == Policy.GROUP || policy == Policy.KEYED_GROUP || policy == Policy.RESPONDER;
    }

    /** The same on every broker for the same policy, pattern and group, and never zero. */
    public long groupId() {
        return Digest.of(ByteBuffer.allocate(2 + pattern.length + group.length)
                .put((byte) policy.value())
                .put((byte) pattern.length)
                .put(pattern)
                .put(group)
                .array());
    }
}
