package dev.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MainTest {
    private final StringWriter out = new StringWriter();
    private final StringWriter err = new StringWriter();

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            frobnicate                  | frobnicate
            brokr                       | nearest is broker
            sub a --cont 1              | nearest is --count
            pub                         | SUBJECT
            pub a..b x                  | a..b
            pub a.* x                   | a.*
            pub a x --file f            | --file
            pub a \uFFFD                | UTF-8
            sub a.>.b                   | a.>.b
            sub a --raw --json          | --raw
            sub a --count 0             | --count
            sub a --count many          | many
            sub a --by-key              | --group
            sub a --overflow newest     | drop-oldest
            sub a --group g --overflow fail | drops nothing
            sub a --drain-limit 366d    | 365d
            tap a --group g             | --group
            pub a x --header plain      | NAME=VALUE
            pub a x --header é=1        | ASCII
            pub a x -H n=1 -H n:2       | twice
            pub a x -H key=1 --key 2    | --key
            request a.* x               | a.*
            request a x --timeout 2     | unit
            request a x --timeout 0s    | above zero
            request a x --count 2       | --stream
            reply a                     | --echo
            reply a x --echo            | --echo
            top --interval 99ms         | 100ms
            top --count 0               | --count
            receive --count 0           | --count
            receive --timeout 999ms     | 1s or more
            receive --subject a.*       | a.*
            send f --receivers 0        | --receivers
            send pom.xml --as ../x      | ../x
            links --url nowhere         | nowhere
            broker --silence-limit 9ms  | silence-limit
            broker --advertise nowhere  | --advertise
            broker --core x --max-clinets 5 | nearest is --max-clients
            broker --core x --peers=a:1 | nearest is --peer
            broker --core x weft.yaml   | --config FILE
            broker --mesh=              | --mesh
            peers --url nowhere         | nowhere
            peers --url tcp://127.0.0.1 | port
            peers --url nats://x:1      | ipc, ofi, omx, tcp
            peers --url ipc://relative  | absolute
            sub a --url ipc:///nowhere,tcp://127.0.0.1:65536 | 65536
            peers --url omx://weft9?endpoint=32 | 0 to 31
            peers --url omx://weft9?port=1 | Open-MX URL
            peers --url omx://weft9/02:00 | Open-MX URL
            peers --url omx://weft9/ff:ff:ff:ff:ff:ff | Open-MX URL
            broker --peer omx://weft9?port=1 | Open-MX URL
            broker --interface weft9?x  | Open-MX URL
            broker --max-clients lots   | --max-clients
            broker --interface weft9    | --insecure
            broker --interface weft9    | --tls-dir
            broker --tls-dir d --insecure | Remove one
            keygen                      | DIR
            keygen d --client ../x      | ../x
            keygen d --days 0           | --days
            keygen d --host a:4222      | no port
            keygen d --host 10.0.0.256  | is no host
            broker --nats 127.0.0.1:0   | --insecure
            omx                         | weft omx --help
            omx info                    | --interface
            omx info -i weft9 --wait 0  | --wait
            omx decode                  | FILE
            omx perf -i weft9 --mtu 100 | MTU
            omx perf -i weft9 -e 32     | endpoint
            omx perf -i weft9 -N 5      | --to
            omx perf -i weft9 -d b -s   | --serve
            omx perf -i weft9 -d b -N 0 | iterations
            omx perf -i weft9 -d b -M 1 | increment
            """)
    void wrongUsageIsOneLineAndStatusTwo(String arguments, String culprit) {
        assertThat(run(arguments.split(" "))).isEqualTo(2);
        assertThat(err.toString()).hasLineCount(1).startsWith("weft: ").contains(culprit);
        assertThat(out.toString()).isEmpty();
    }

    @Test
    void tooManyUrlsAreWrongUsage(@TempDir Path directory) {
        String urls = ("ipc://" + directory + ",").repeat(32) + "ipc://" + directory;
        assertThat(run("peers", "--url", urls)).isEqualTo(2);
        assertThat(err.toString()).hasLineCount(1).contains("33 URLs");
    }

    @Test
    void aMissingBrokerIsOneLineAndStatusOne(@TempDir Path directory) {
        assertThat(run("pub", "a", "x", "--url", "ipc://" + directory)).isEqualTo(1);
        assertThat(err.toString()).hasLineCount(1).contains(directory.toString());
    }

    @Test
    void anArgumentThatBeginsWithAnAtSignIsNotReadAsAFile(@TempDir Path directory) throws IOException {
        Path file = Files.writeString(directory.resolve("arguments"), "--help");
        assertThat(run("@" + file)).isEqualTo(2);
    }

    @Test
    void everyCommandHasHelp() {
        assertThat(run("sub", "--help")).isZero();
        assertThat(out.toString()).contains("weft sub", "--count", "--url");
    }

    @Test
    void helpListsEveryCommand() {
        assertThat(run("--help")).isZero();
        assertThat(out.toString()).containsSubsequence("  broker ", "  pub ", "  omx ", "  bench ");
    }

    private int run(String... arguments) {
        return Main.run(new PrintWriter(out, true), new PrintWriter(err, true), arguments);
    }
}
