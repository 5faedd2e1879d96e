package dev.weft.client.internal;

/** The only place where the SDK prints. While the JVM exits, another hook may have shut the loggers down already. */
final class ExitNotice {
    private ExitNotice() {}

    static void print(String line) {
        System.err.println("weft: " + line);
    }
}
