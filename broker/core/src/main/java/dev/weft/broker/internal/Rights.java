package dev.weft.broker.internal;

import dev.weft.broker.Permission;
import dev.weft.protocol.SubjectRules;
import dev.weft.protocol.Subjects;

/** A {@link Permission}, ready for matching. */
record Rights(SubjectRules publish, SubjectRules subscribe, boolean hold, boolean inspect) {
    static final Rights ALL = new Rights(SubjectRules.ALL, SubjectRules.ALL, true, true);

    static Rights of(Permission permission) {
        return new Rights(
                rules(permission.publish()), rules(permission.subscribe()), permission.hold(), permission.inspect());
    }

    /** Whether it could be a responder to anything. */
    boolean mayAnswer() {
        return hold && !subscribe.allowed().isEmpty();
    }

    boolean mayAsk() {
        return !publish.allowed().isEmpty();
    }

    private static SubjectRules rules(Permission.Patterns patterns) {
        return new SubjectRules(
                patterns.allow().stream().map(Subjects::requirePattern).toList(),
                patterns.deny().stream().map(Subjects::requirePattern).toList());
    }
}
