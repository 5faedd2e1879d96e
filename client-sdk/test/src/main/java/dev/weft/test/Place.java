package dev.weft.test;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Platform;
import dev.weft.fabric.Text;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Where an embedded broker listens.
 *
 * @param directory what was made for it, if anything
 */
record Place(FabricUrl url, @Nullable Path directory) implements AutoCloseable {
    /** Docker's default of 64 MiB would do for one broker, but not for several JVMs that start them at once. */
    private static final long AMPLE_BYTES = 512 << 20;

    private static final Place LOOPBACK = new Place(FabricUrl.parse("tcp://127.0.0.1:0"), null);
    private static final Pattern THIS_HOST = Pattern.compile("(localhost|127(\\.\\d{1,3}){3}|\\[::1]):\\d+/?");

    static Place ofItsOwn() {
        if (Platform.current() != Platform.LINUX || new File(Platform.SHARED_MEMORY).getUsableSpace() < AMPLE_BYTES) {
            return LOOPBACK;
        }
        try {
            Path directory = Files.createTempDirectory(Path.of(Platform.SHARED_MEMORY), "weft-embedded-");
            return new Place(new FabricUrl("ipc", directory.toString()), directory);
        } catch (IOException notWritable) {
            return LOOPBACK;
        }
    }

    static Place at(String text) {
        FabricUrl url = FabricUrl.parse(text);
        boolean local = url.scheme().equals("ipc")
                || (url.scheme().equals("tcp")
                        && THIS_HOST.matcher(url.address()).matches());
        if (!local || text.contains(",")) {
            throw new FabricException("An embedded broker cannot listen at " + Text.quoted(text)
                    + ". Give it one URL on this host, like ipc:///tmp/weft or tcp://127.0.0.1:7400.");
        }
        return new Place(url, null);
    }

    @Override
    public void close() {
        if (directory != null) {
            // The broker has emptied it. If it is not empty, another has been started there.
            directory.toFile().delete();
        }
    }
}
