package dev.weft.system;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.Storage.Site;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.services.ManyStreams;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;

@Extended
class ManyStreamsTest {
    private static final int COUNT = 10_000;

    @RegisterExtension
    final Lab lab = new Lab();

    @Test
    @Timeout(value = 10, unit = TimeUnit.MINUTES)
    void tenThousandStreamsOutliveAKillAndAnotherStoreRemembersThem() throws IOException {
        var storage = new Storage(lab, 1, 0);
        Site keeper = storage.sites.getFirst();
        run(storage, "fill");
        Site other = storage.addSite();
        other.start().awaitLog("ready");
        Host atOther = storage.outside.with("WEFT_URL", other.url());
        // A store hears all that the others know before it adds a stream.
        atOther.weft("stream", "add", "own", "--subjects", "own").awaitSuccess();

        keeper.broker().kill();
        Child list = atOther.weft("stream", "list").awaitSuccess();
        assertThat(Files.readAllLines(list.outputFile()).stream()
                        .filter(line -> line.matches("s[0-9]+ .*"))
                        .count())
                .isEqualTo(COUNT);
        keeper.start().awaitLog("ready");

        assertThat(keeper.broker().errors()).contains("Opening " + (COUNT + 1) + " streams");
        assertThat(run(storage, "read").output().lines().filter(line -> line.matches("s[0-9]+")))
                .containsExactlyElementsOf(
                        IntStream.range(0, COUNT).mapToObj(i -> "s" + i).toList());
    }

    private static Child run(Storage storage, String what) {
        Child service = storage.outside.service(Host.JDK, List.of(Host.ADD_OPENS), ManyStreams.class, COUNT, what);
        assertThat(service.awaitExit(Duration.ofMinutes(5)))
                .as(service.errors())
                .isZero();
        return service;
    }
}
