package dev.weft.protocol;

import dev.weft.fabric.Link;
import dev.weft.protocol.sbe.FrameHeaderEncoder;
import dev.weft.protocol.sbe.HelloEncoder;
import dev.weft.protocol.sbe.RecordHeaderEncoder;
import java.util.concurrent.TimeUnit;

/** The protocol's numbers. The layouts are in {@code weft.xml}. */
public final class Wire {
    /** "WEFT" as it reads on the wire. */
    public static final int MAGIC = 0x54464557;

    /** That a broker takes from a client. Brokers and the SDK need the newest of each other. */
    public static final int OLDEST_VERSION = 1;

    public static final int NEWEST_VERSION = HelloEncoder.SCHEMA_VERSION;

    /** How long a broker keeps what is meant for a peer after that has fallen silent: an outage of 30 s, and the time to link again. */
    public static final long OUTAGE_LIMIT_NS = TimeUnit.SECONDS.toNanos(38);

    /** For how long after a break a client may send messages again. Brokers remember what they have seen for longer. */
    public static final long RESEND_LIMIT_NS = TimeUnit.MINUTES.toNanos(5);

    public static final int FRAME_HEADER_LENGTH = FrameHeaderEncoder.ENCODED_LENGTH;
    public static final int RECORD_HEADER_LENGTH = RecordHeaderEncoder.ENCODED_LENGTH;
    public static final int MAX_RECORD_LENGTH = Link.MAX_FRAME_LENGTH - FRAME_HEADER_LENGTH;

    /** The longest name of a broker or client, in bytes. */
    public static final int MAX_NAME_LENGTH = 64;

    /** The largest payload that any broker can be set to take. */
    public static final int MAX_MESSAGE_LENGTH = 1 << 30;

    /** The most that a message's headers may take, besides its payload. */
    public static final int MAX_HEADERS_LENGTH = 64 * 1024;

    /** How many subscriptions a client may have. */
    public static final int MAX_SUBSCRIPTIONS = 200_000;

    /** How many a broker may have. */
    public static final int MAX_BROKER_SUBSCRIPTIONS = 1_000_000;

    /** How many peers a broker may have. */
    public static final int MAX_PEERS = 511;

    /** How many large messages may be on their way in one direction of a session. */
    public static final int MAX_TRANSFERS = 64;

    /** How often timers are looked at. */
    public static final long TICK_NS = TimeUnit.MILLISECONDS.toNanos(100);

    /** What keeping a message costs beyond its bytes, so that empty messages too are bounded in memory. */
    private static final int MESSAGE_OVERHEAD = 96;

    /** The length in front of each payload of a run. */
    public static final int PAYLOAD_PREFIX_LENGTH = Short.BYTES;

    /** The most that one record may cost, which also limits the length of a run. */
    public static final int MAX_COST = MAX_RECORD_LENGTH + MESSAGE_OVERHEAD;

    /** How the Refusal begins that an operator has asked for. A client that gets it gives up its consumers' messages. */
    public static final String BY_OPERATOR = "An operator has disconnected this client";

    /** In characters, of what an operator tells a client on disconnecting it. */
    public static final int MAX_DISCONNECT_REASON = 200;

    private Wire() {}

    /** The time between two ticks, less what was this process's own pause, which is no evidence against anyone else. */
    public static long fairElapsedNs(long lastTickNs, long nowNs) {
        return Math.min(nowNs - lastTickNs, 5 * TICK_NS);
    }

    /**
     * What a message counts for in allowances, credit and permits; the last two add a large payload. A message in a run
     * costs the same as in a record of its own, so a cost stands for the same number of messages either way.
     */
    public static int cost(int recordLength) {
        return recordLength + MESSAGE_OVERHEAD;
    }
}
