package dev.weft.broker.internal;

import dev.weft.broker.Permission;
import dev.weft.protocol.SubjectRules;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** A {@link Permission}, ready for matching. */
record Rights(SubjectRules publish, SubjectRules subscribe, boolean hold, boolean inspect) {
    static final Rights ALL = new Rights(SubjectRules.ALL, SubjectRules.ALL, true, true);

    static Rights of(Permission permission) {
        return new Rights(
                rules(permission.publish(), streamSubjects(permission)),
                rules(permission.subscribe(), Stream.empty()),
                permission.hold(),
                permission.inspect());
    }

    /** Whether it could be a responder to anything. */
    boolean mayAnswer() {
        return hold && !subscribe.allowed().isEmpty();
    }

    boolean mayAsk() {
        return !publish.allowed().isEmpty();
    }

    private static SubjectRules rules(Permission.Patterns patterns, Stream<String> more) {
        return new SubjectRules(
                Stream.concat(patterns.allow().stream(), more)
                        .map(Subjects::requirePattern)
                        .toList(),
                patterns.deny().stream().map(Subjects::requirePattern).toList());
    }

    private static Stream<String> streamSubjects(Permission permission) {
        List<String> subjects = new ArrayList<>();
        permission.streams().read().forEach(name -> subjects.add(StreamSubjects.USE + name));
        for (String name : permission.streams().manage()) {
            Stream.of(StreamSubjects.USE, StreamSubjects.MANAGE, StreamSubjects.ADD)
                    .forEach(verb -> subjects.add(verb + name));
        }
        if (subjects.contains(StreamSubjects.USE + "*")) {
            subjects.add(StreamSubjects.LIST);
        }
        if (!subjects.isEmpty() || !permission.publish().allow().isEmpty()) {
            subjects.add(StreamSubjects.FIND);
        }
        return subjects.stream();
    }
}
