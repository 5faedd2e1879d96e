package dev.weft.fabric.openmx.api;

import dev.weft.fabric.Internal;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * What a captured Open-MX frame says. A host's name comes from the network, so escape it before showing it.
 *
 * @param source the sender's MAC
 * @param destination the receiver's MAC, or the broadcast address
 * @param type the packet type, unless the frame ends before it
 * @param kind the type's name, such as {@code tiny} or {@code pull-reply}, or else {@code unknown}
 * @param fields the header's fields by name, in a fixed order. A value is a {@link Long}, a {@link Boolean} or a {@link
 *     String}; opaque values such as match info and session ids are hexadecimal strings
 * @param problem why the frame is malformed, or could not be read
 */
@Internal
public record MxFrame(
        String source,
        String destination,
        OptionalInt type,
        String kind,
        Map<String, Object> fields,
        Optional<String> problem) {
    /**
     * Describes any bytes at all. The answer is empty unless they are an Open-MX frame, with or without a VLAN tag.
     *
     * @param captured the frame from its Ethernet header on, or as much of it as was kept
     * @param wireLength how long the whole frame was
     */
    public static Optional<MxFrame> describe(byte[] captured, long wireLength) {
        return FrameDescriber.describe(captured, wireLength);
    }
}
