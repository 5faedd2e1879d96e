package dev.weft.streams;

import static dev.weft.streams.Site.LIMIT;

import dev.weft.client.Weft;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a store with the stream {@code orders}. */
abstract class OnOneSite {
    static final StreamSpec ORDERS = StreamSpec.of("orders", "orders.>");

    @TempDir
    Path directory;

    Site site;
    Weft weft;
    Streams streams;

    @BeforeEach
    void start() throws IOException {
        site = new Site(directory.resolve("a"));
        prepare();
        weft = site.start().connect();
        streams = weft.streams();
        streams.add(ORDERS).block(LIMIT);
    }

    void prepare() {}

    @AfterEach
    void stop() {
        site.close();
    }

    void restart() {
        site.stopStore();
        site.startStore();
    }

    StreamInfo info() {
        return streams.info("orders").block(LIMIT);
    }
}
