package dev.weft.streams;

import static dev.weft.streams.Site.LIMIT;
import static dev.weft.streams.Texts.assertFails;
import static dev.weft.streams.Texts.putEach;
import static dev.weft.streams.Texts.read;
import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.Permission;
import dev.weft.client.Weft;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.StreamSpec;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import reactor.core.publisher.Mono;

/** No permission, and no lack of permissions, gives a client what stores say to each other. */
class ReservedSubjectsTest {
    @TempDir
    Path directory;

    static Stream<List<Permission>> permissions() {
        var everything = new Permission.Patterns(List.of(">", "$stream.>", "$stream.replica.*"), List.of());
        return Stream.of(
                List.of(),
                List.of(new Permission(List.of("*"), everything, everything, true, true, Permission.Streams.ALL)));
    }

    @ParameterizedTest
    @MethodSource("permissions")
    void aClientUsesStreamsAndCannotTakePartInTheirUpkeep(List<Permission> permissions) throws IOException {
        try (var site = new Site(directory.resolve("a"))) {
            site.change = settings -> settings.withPermissions(permissions);
            Weft weft = site.start().connect();

            for (String pattern : List.of("$stream.>", "$stream.replica.0", "$stream.fill.*.0", "$stream.put.orders")) {
                assertFails(weft.subscribe(pattern), Reason.DENIED, "reserved");
                assertFails(weft.serve(pattern, request -> Mono.empty()).active(), Reason.DENIED, "reserved");
            }
            for (String rest : List.of("replica.0", "put.$stream.replica.0", "fill.1.0", "catalog", "leader")) {
                assertFails(weft.publish("$stream." + rest, new byte[1]), Reason.DENIED, "may not send");
                assertFails(weft.request("$stream." + rest, new byte[1]), Reason.DENIED, "may not send");
            }

            weft.streams().add(StreamSpec.of("orders", "orders")).block(LIMIT);
            putEach(weft.streams(), "orders", "first");
            assertThat(read(weft.streams(), "orders")).containsExactly("first");
        }
    }
}
