package dev.weft.client.internal.session;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.internal.message.Subject;
import dev.weft.client.internal.message.Topic;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.SubjectRules;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The subjects that one broker lets this client send to. They are all known before the broker gives any allowance, so a
 * denied message fails for its sender and never leaves.
 */
public final class SendingRules {
    private SubjectRules rules = empty();

    /** Those that are being added to. After a change of permissions they are not in force until they are whole. */
    private SubjectRules coming = rules;

    /** Stands for the rules as they are now, and is null while there are none. */
    private @Nullable Object version;

    void add(boolean allows, byte[] pattern) {
        if (pattern.length == 0 && !allows) {
            coming = empty();
            return;
        }
        List<byte[]> patterns = allows ? coming.allowed() : coming.denied();
        if (patterns.size() > SubjectRules.MAX_PATTERNS) {
            throw new ProtocolException("there are too many rules");
        } else if (pattern.length == 0) {
            rules = coming;
        } else {
            patterns.add(pattern);
        }
        version = rules.allowed().isEmpty() && rules.denied().isEmpty() ? null : new Object();
    }

    public boolean permits(Topic topic) {
        Subject subject = topic.subject;
        if (version == null || version.equals(subject.permittedBy) || Envelope.isDirect(topic.kind)) {
            return true;
        }
        subject.permittedBy = rules.permits(subject.bytes, subject.bytes.length) ? version : null;
        return subject.permittedBy != null;
    }

    public boolean permits(byte[] subject) {
        return version == null || rules.permits(subject, subject.length);
    }

    public static WeftException denial(Topic topic) {
        return new WeftException(
                Reason.DENIED, "Permission denied: this client may not " + StreamSubjects.denial(topic.name()));
    }

    private static SubjectRules empty() {
        return new SubjectRules(new ArrayList<>(), new ArrayList<>());
    }
}
