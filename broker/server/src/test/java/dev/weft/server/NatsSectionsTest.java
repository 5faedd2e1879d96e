package dev.weft.server;

import static dev.weft.server.ServerSettingsTest.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.nats.NatsSettings;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class NatsSectionsTest {
    private static final String HASH = NatsSite.hash("a");

    @TempDir
    Path directory;

    @Test
    void aPartitionTakesOverTheHostsButNotTheUsersOrOrigins() throws IOException {
        List<PartitionSettings> brokers = read("""
                tls-dir: /tls, nats: '[::]:4222', nats-advertise: 'outside:14222', nats-origin: 'https://a.example',
                nats-users: [{name: ann, password: HASH}], partitions.bare: {},
                partitions.shop: {nats-port: 4223, nats-websocket-port: 8223, nats-users: [{name: bob, token: HASH}]}""").brokers();
        NatsSettings main = brokers.getFirst().nats().orElseThrow();
        NatsSettings shop = brokers.getLast().nats().orElseThrow();

        assertThat(main.maxPayload()).isEqualTo(1 << 20);
        assertThat(main.origins()).containsExactly("https://a.example");
        assertThat(brokers.get(1).nats()).isEmpty();
        assertThat(shop.address()).isEqualTo(InetSocketAddress.createUnresolved("::", 4223));
        assertThat(shop.webSocketAddress()).isEqualTo(InetSocketAddress.createUnresolved("::", 8223));
        assertThat(shop.advertise()).isEqualTo(InetSocketAddress.createUnresolved("outside", 4223));
        assertThat(shop.origins()).isEmpty();
        assertThat(shop.logins()).hasToString("[bob]");
        assertThat(shop.tlsDir()).isEqualTo(Path.of("/tls"));
        assertThat(brokers.toString()).doesNotContain("$2a$");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            nats: 'a:1'                                              | --nats would be neither encrypted
            nats-websocket: 'a:1'                                    | --nats-websocket would be neither encrypted
            nats: 4222                                               | Write HOST:PORT
            nats-origin: shop.example                                | is no origin
            nats-advertise: '0.0.0.0:4222'                           | that clients can connect to
            nats-users: [{name: a\u200Bb, token: HASH}]               | U+200B
            nats-users: []                                           | has 0 items
            nats-users: [{name: a, token: HASH}, {name: b, token: HASH}] | the same token
            permissions: [{identity: 'nat:a'}]                       | Did you mean nats?
            insecure: on, nats: 'a:1', nats-max-payload: 65MiB       | to 64MiB
            insecure: on, nats: 'a:1', nats-websocket: 'a:1'         | both --nats and --nats-websocket
            insecure: on, nats: 'a:1', http: 'a:1'                   | both --http and --nats
            insecure: on, nats: 'a:1', listen: 'a:1'                 | both the main broker and --nats
            insecure: on, nats: 'a:1', partitions.b.nats-port: 2     | would let no NATS client in
            insecure: on, nats: 'a:1', partitions.b: {nats-port: 1, permissions: [identity: '*']} | both --nats and weft.partitions.b.nats-port
            partitions.b: {nats-port: 1, permissions: [identity: '*']} | Add --nats
            """)
    void aMistakeIsRefusedWithItsCause(String yaml, String cause) {
        assertRefused(() -> read(yaml), cause);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            nats-users: [{name: a, password: sesame}]              | 'weft passwd'
            nats-users: [{name: a, token: '$2a$10$sesame'}]        | no bcrypt hash
            nats-users: [{name: a, nkey: SUsesame}]                | no public nkey
            nats-users: [{name: a, password:sesame}]               | a space after the colon
            nats-users: [{name: a, pasword: sesame}]               | Did you mean password?
            nats-users: [{name: a, password: {sesame}}]            | Give it one value
            nats-users: [{name: a, password: *sesame}]             | without quotes
            nats-users: [{name: a, password: HASH, token: sesame}] | one of password, token and nkey
            nats-users: [{password: sesame}]                       | needs a name
            nats-users: [{name: a password:sesame}]                | needs a name
            nats-users: ['a:sesame']                               | is one value
            nats-users: {a: sesame}                                | is no list
            """)
    void noErrorShowsASecret(String yaml, String cause) {
        assertThatThrownBy(() -> read(yaml))
                .isInstanceOf(ServerException.class)
                .message()
                .contains(cause, "line 1")
                .doesNotContain("sesame", "$2a$");
    }

    @Test
    void usersCannotComeFromVariables() {
        assertRefused(
                () -> ServerSettings.resolve(Map.of(), Map.of("WEFT_NATS_USERS_0_NAME", "a")), "write weft.nats-users");
        assertThat(ServerSettings.resolve(
                                Map.of(), Map.of("WEFT_NATS_PORT", "tcp://10.0.0.1:4222", "WEFT_NATS_URL", "a"))
                        .brokers()
                        .getFirst()
                        .nats())
                .isEmpty();
    }

    private ServerSettings read(String yaml) throws IOException {
        Path file = Files.writeString(directory.resolve("weft.yaml"), "weft: {" + yaml.replace("HASH", HASH) + "}");
        return ServerSettings.resolve(Map.of("config", file.toString()), Map.of());
    }
}
