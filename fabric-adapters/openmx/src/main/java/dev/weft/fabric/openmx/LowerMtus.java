package dev.weft.fabric.openmx;

import dev.weft.fabric.Loggers;
import dev.weft.fabric.openmx.internal.engine.Discovery;
import dev.weft.fabric.openmx.internal.wire.Sizes;
import java.lang.System.Logger.Level;
import org.agrona.collections.LongHashSet;

/** Warns of each host whose MTU makes our frames shorter, once, however many of its processes come and go. */
final class LowerMtus {
    private static final System.Logger LOG = Loggers.of(LowerMtus.class);

    private final LongHashSet reported = new LongHashSet();

    void check(Conversation conversation, Sizes own) {
        long mac = conversation.partner().mac();
        int agreed = conversation.partner().sizes().fragment();
        if (agreed >= own.fragment()) {
            reported.remove(mac);
        } else if (reported.size() < Discovery.MAX_PEERS && reported.add(mac)) {
            LOG.log(
                    Level.WARNING,
                    conversation.remote() + " has a lower MTU than this host, so frames to and from it have at most "
                            + Conversation.frameLength(agreed) + " bytes instead of "
                            + Conversation.frameLength(own.fragment()) + ". Give both the same MTU.");
        }
    }
}
