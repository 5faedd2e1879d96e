package dev.weft.fabric.openmx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.tck.Await;
import dev.weft.fabric.tck.Prerequisites;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;

/** A veth pair in the tests' own network namespace, with the ends {@code left} and {@code right}. */
public final class Veth implements AutoCloseable {
    public static final String LEFT_MAC = "02:00:00:00:00:0a";
    public static final String RIGHT_MAC = "02:00:00:00:00:0b";
    static final FabricUrl LEFT = FabricUrl.parse("omx://left");
    static final FabricUrl RIGHT = FabricUrl.parse("omx://right");
    static final FabricUrl LEFT_TO_RIGHT = FabricUrl.parse("omx://left/" + RIGHT_MAC);

    public Veth() {
        requireNamespace();
        run("ip link add name left address " + LEFT_MAC + " type veth peer name right address " + RIGHT_MAC);
        run("ip link set left up");
        run("ip link set right up");
        Await.until(() ->
                assertThat(run("ip link show left") + run("ip link show right")).matches("(?s).*state UP.*state UP.*"));
    }

    static void requireNamespace() {
        Prerequisites.require(
                "private".equals(System.getenv("WEFT_TEST_NAMESPACE")),
                "the JVM is not in a network namespace of its own ('unshare -Urn' is not allowed here)");
    }

    /** Runs a command that must succeed, and returns its output. The first part is split at spaces. */
    public static String run(String command, String... moreArguments) {
        var words = new ArrayList<>(List.of(command.split(" ")));
        words.addAll(List.of(moreArguments));
        words.set(0, Prerequisites.requireProgram(words.getFirst()).toString());
        try {
            Process process =
                    new ProcessBuilder(words).redirectErrorStream(true).start();
            String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
            assertThat(process.onExit().join().exitValue())
                    .as("%s: %s", command, output)
                    .isZero();
            return output;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        run("ip link delete left");
    }
}
