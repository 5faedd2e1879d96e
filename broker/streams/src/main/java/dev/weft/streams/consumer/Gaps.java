package dev.weft.streams.consumer;

import dev.weft.protocol.stream.Reply;
import dev.weft.streams.state.ConsumerState;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Who has been sent which of a consumer's open gaps. Like a message, a gap comes again if its taker goes without having confirmed it. */
final class Gaps {
    private final ConsumerState state;
    private final Map<Long, Taker> sentTo = new HashMap<>();

    Gaps(ConsumerState state) {
        this.state = state;
    }

    /** The oldest that nobody has. */
    Reply.@Nullable Gap due() {
        for (Reply.Gap gap : state.gaps()) {
            if (!sentTo.containsKey(gap.id())) {
                return gap;
            }
        }
        return null;
    }

    void onSent(Reply.Gap gap, Taker taker) {
        sentTo.put(gap.id(), taker);
        taker.hasGap = true;
    }

    /** An id that is zero, or confirmed already, does nothing. */
    void onConfirmed(long id) {
        state.closeGap(id);
        Taker taker = sentTo.remove(id);
        if (taker != null) {
            taker.hasGap = false;
        }
    }

    void onGone(@Nullable Member member) {
        sentTo.values().remove(member);
    }
}
