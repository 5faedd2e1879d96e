package dev.weft.spring.internal;

import dev.weft.client.WeftException;
import dev.weft.fabric.Fabrics;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.diagnostics.FailureAnalyzer;

/** Reports a failed start by its cause and remedy, in place of a stack trace. */
final class WeftFailureAnalyzer implements FailureAnalyzer {
    private static final String FLAG = "--add-opens java.base/jdk.internal.misc=ALL-UNNAMED";
    private static final String ADD_THE_FLAG = """
            Start the JVM with:

                %s

            A jar needs no flag if its manifest has the entry. With Maven, configure maven-jar-plugin with:

                <archive>
                  <manifestEntries>
                    <Add-Opens>java.base/jdk.internal.misc</Add-Opens>
                  </manifestEntries>
                </archive>""".formatted(FLAG);

    @Override
    public @Nullable FailureAnalysis analyze(Throwable failure) {
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            String message = String.valueOf(cause.getMessage());
            if (cause instanceof DeclarationException) {
                return new FailureAnalysis(message, null, cause);
            }
            if (cause instanceof WeftException weft && weft.reason() == WeftException.Reason.CANNOT_CONNECT) {
                return !Fabrics.hasAgronaAccess()
                        ? new FailureAnalysis("This JVM does not let Weft reach shared memory.", ADD_THE_FLAG, cause)
                        : new FailureAnalysis(message, "Check the property weft.url, and the broker.", cause);
            }
        }
        return null;
    }
}
