package dev.weft.cli.doctor;

/** The JVM's flags and heap. One that is too old cannot run this class, and the launcher says so. */
final class JvmCheck {
    private static final String NAME = "jdk";

    private JvmCheck() {}

    /** The budget is that of a broker yet to start, or else zero. */
    static Finding judge(Jvm jvm, long budgetBytes) {
        if (!jvm.opened()) {
            return Finding.failure(
                            NAME,
                            "This JVM does not let Weft reach shared memory.",
                            "Start it with the weft launcher, or open the package that it needs:")
                    .by("export JDK_JAVA_OPTIONS=--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED");
        }
        if (budgetBytes > jvm.heapBytes() / 4 * 3) {
            return Finding.failure(
                            NAME,
                            "The memory budget of %s is over three quarters of the heap of %s."
                                    .formatted(Words.mib(budgetBytes), Words.mib(jvm.heapBytes())),
                            "Lower memory-budget to %s. Or, if the host or container has the memory:"
                                    .formatted(Words.mib(jvm.heapBytes() / 4 * 3)))
                    .by("export WEFT_JAVA_OPTS=\"${WEFT_JAVA_OPTS:-} -Xmx" + 2 * budgetBytes / Words.MIB + "m\"");
        }
        return Finding.ok(
                NAME,
                "Java %s in %s, with a heap of up to %s."
                        .formatted(jvm.version(), jvm.home(), Words.mib(jvm.heapBytes())));
    }
}
