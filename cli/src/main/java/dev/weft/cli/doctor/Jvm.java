package dev.weft.cli.doctor;

/**
 * The JVM that runs the doctor, which the launcher starts as it would a broker's.
 *
 * @param opened whether Agrona may use {@code jdk.internal.misc}
 */
record Jvm(String version, String home, long heapBytes, boolean opened) {
    static Jvm current() {
        return new Jvm(
                Runtime.version().toString(),
                System.getProperty("java.home", ""),
                Runtime.getRuntime().maxMemory(),
                Object.class.getModule().isExported("jdk.internal.misc", Jvm.class.getModule()));
    }
}
