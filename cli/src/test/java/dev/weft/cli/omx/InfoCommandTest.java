package dev.weft.cli.omx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.openmx.api.MxPeer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class InfoCommandTest {
    private static final String OWN = "02:00:00:00:00:0a";
    private static final List<MxPeer> PEERS = List.of(
            new MxPeer(OWN, List.of("a\n", "b"), List.of(new MxPeer.Broker(31, "a\n")), Duration.ZERO),
            new MxPeer("02:00:00:00:00:0b", List.of(), List.of(), Duration.ZERO));

    @Test
    void tableKeepsAPeerOnOneLine() {
        assertThat(InfoCommand.table(PEERS, OWN).lines())
                .containsExactly(
                        "MAC                HOST    NAMES       BROKERS",
                        "02:00:00:00:00:0a  local   a\\u000a, b  a\\u000a (endpoint 31)",
                        "02:00:00:00:00:0b  remote  -           -");
    }

    @Test
    void jsonEscapesNames() {
        assertThat(InfoCommand.json(PEERS, OWN)).isEqualTo("""
                [{"mac":"02:00:00:00:00:0a","local":true,"names":["a\\n","b"],"brokers":[{"name":"a\\n","endpoint":31}]},\
                {"mac":"02:00:00:00:00:0b","local":false,"names":[],"brokers":[]}]
                """);
    }
}
