package dev.weft.client.internal;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.SubjectRules;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/**
 * The subjects that one broker lets this client send to. They are all known before the broker gives any allowance, so a
 * denied message fails for its sender and never leaves.
 */
final class SendingRules {
    private final SubjectRules rules = new SubjectRules(new ArrayList<>(), new ArrayList<>());
    private boolean restricted;
    private byte[] lastPermitted = {};

    void add(boolean allows, byte[] pattern) {
        List<byte[]> patterns = allows ? rules.allowed() : rules.denied();
        if (patterns.size() > SubjectRules.MAX_PATTERNS) {
            throw new ProtocolException("there are too many rules");
        }
        patterns.add(pattern);
        restricted = true;
        lastPermitted = new byte[0];
    }

    boolean permits(Topic topic) {
        if (!restricted || Envelope.isDirect(topic.kind) || Arrays.equals(topic.subject, lastPermitted)) {
            return true;
        }
        boolean permitted = rules.permits(topic.subject, topic.subject.length);
        lastPermitted = permitted ? topic.subject : lastPermitted;
        return permitted;
    }

    static WeftException denial(Topic topic) {
        return new WeftException(
                Reason.DENIED, "Permission denied: this client may not " + StreamSubjects.denial(topic.name));
    }
}
