package dev.weft.server;

import static dev.weft.server.ServerSettingsTest.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A slip is refused with its place and what was probably meant. */
class MistakesTest {
    @TempDir
    Path directory;

    /** A backslash stands for the end of a line. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            weft:\\ name: a\\ max-clinets: 1                   | 'weft.max-clinets' in | line 3. Did you mean weft.max-clients?
            weft: {budget: 1}                                  | 'weft.budget'         | memory-budget
            wfet: {name: a}                                    | 'wfet'                | Did you mean weft?
            tls-dir: a                                         | 'tls-dir'             | Did you mean weft.tls-dir?
            weft.partitions: {a: {prot: 1}}                    | a.prot'               | weft.partitions.a.port?
            weft.partitions.a.permissions: [{identity: '*', publish: {alow: a}}] | publish.alow' | a.permissions[0].publish.allow?
            weft.permissions: [{identity: '*'}, {identiy: a}]  | [1].identiy'          | [1].identity?
            weft.profile: latncy                               | weft.profile          | Did you mean latency?
            weft.lanes: flase                                  | weft.lanes            | Did you mean false?
            weft.peer: tpc://a:1                               | weft.peer             | Did you mean tcp?
            weft.permissions: [{identity: [crt:a]}]            | [0].identity[0]       | Did you mean cert?
            weft.permissions: [{identity: [cert: a]}]          | [0].identity[0]       | no space after a colon
            weft.permissions: [{hold: no}]                     | permissions[0]        | no identity
            weft.permissions: [{identity: '*'}, {identity: '*'}] | permissions[1]      | as weft.permissions[0] does
            weft.permissions: [{identity: '*', publish: {deny: [a, a..b]}}] | publish.deny[1] | 'a..b'
            weft.permissions: [{identity: '*', publish: [a]}]  | [0].publish           | allow, deny
            weft.permissions: [{identity: '*', publish: a}]    | [0].publish           | allow, deny
            weft.permissions: [{identity: '*', publish: {deny: []}}] | [0].publish     | allow everything
            weft.permissions:\\- identity: '*'\\  subscribe:\\   deny: | [0].subscribe  | allow everything
            weft.permissions: [{identity: 'cert:shop-*'}]      | [0].identity          | matched exactly
            weft.dir: ~/weft                                   | weft.dir              | in full
            weft.permissions: {identity: '*'}                  | weft.permissions      | no list
            weft.permissions: []                               | weft.permissions      | leave it out
            weft.permissions:                                  | weft.permissions      | leave it out
            weft.permissions:\\- identity: *                   | line 2                | in quotes
            weft.permissions:\\- publish: {allow: [>]}         | line 2                | in quotes
            weft.permissions:\\- publish: {allow: [a, *.eu]}   | line 2                | in quotes
            weft.permissions:\\- publish:\\   deny: >\\  hold: no | line 3             | in quotes
            weft.permissions:\\- publish:\\   deny:\\   - >    | line 4                | in quotes
            weft.partitions: [a]                               | weft.partitions       | names of partitions
            weft.partitions: {Shop: {}}                        | 'Shop'                | a-z
            weft.partitions: {default: {}}                     | 'default'             | other than
            weft.partitions.a.memory-budget: 1MB               | weft.partitions.a in  | 16 MiB
            weft.partitions.a.port: 0                          | partitions.a.port     | 65535
            weft.partitions.a.port: 7401                       | weft.partitions.a in  | --listen
            weft: {dir: /a, partitions.b.dir: /a/../a}         | the main broker       | weft.partitions.b.dir
            weft.partitions: {a.dir: /a/b, b.dir: /a}          | partition a           | inside the other
            weft: {insecure: on, listen: 'h:1', partitions.a.port: 1} | the main broker | weft.partitions.a.port
            weft: {insecure: on, listen: 'h:1', http: 'h:2', partitions.a.port: 2} | --http | Port 2
            weft: {insecure: on, peer: 'h:1', partitions: {a.port: 2, b.port: 2}} | partition a | partition b
            """)
    void inTheFile(String text, String place, String advice) throws IOException {
        Path file = Files.writeString(directory.resolve("weft.yaml"), text.replace('\\', '\n'));

        assertRefused(() -> ServerSettings.resolve(Map.of("config", file.toString()), Map.of()), place, advice);
    }

    @ParameterizedTest
    @ValueSource(strings = {"\"pay.roll\"", "'pay.a', 'pay.b' ", "[pay.a, pay.b]"})
    void propertiesAreNotWrittenAsYaml(String value) throws IOException {
        String key = "weft.permissions[0].subscribe.deny";
        Path file = Files.writeString(
                directory.resolve("weft.properties"), "weft.permissions[0].identity=*\n" + key + "=" + value);

        assertRefused(() -> ServerSettings.resolve(Map.of("config", file.toString()), Map.of()), key, "Remove them");
    }

    @Test
    void aliasesCannotMakeAFileHuge() throws IOException {
        var text = new StringBuilder("a0: &a0 [x, x, x, x, x, x]\n");
        for (int i = 1; i < 8; i++) {
            text.append(
                    "a%d: &a%1$d [%s]\n".formatted(i, "*a%d, ".formatted(i - 1).repeat(6)));
        }
        Path file = Files.writeString(directory.resolve("weft.yaml"), text);

        assertRefused(() -> ServerSettings.resolve(Map.of("config", file.toString()), Map.of()), "100000 values");
    }

    @ParameterizedTest
    @CsvSource({
        "WEFT_PEERS, WEFT_PEER?",
        "WEFT_PEER_0, WEFT_PEER?",
        "WEFT_MAXCLIENTS, WEFT_MAX_CLIENTS?",
        "WEFT_MEMORY_BUGDET, WEFT_MEMORY_BUDGET?",
        "weft_name, WEFT_NAME?",
        "WEFT_PERMISSIONS_0_IDENTITY, weft.permissions",
        "WEFT_PARTITIONS, weft.partitions"
    })
    void inTheEnvironment(String variable, String advice) {
        assertRefused(() -> ServerSettings.resolve(Map.of(), Map.of(variable, "1")), "'" + variable + "'", advice);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "WEFT_URL",
                "WEFT_URL_0",
                "WEFT_JAVA_OPTS",
                "WEFT_NO_BUILD",
                "WEFT_JDK_PATH",
                "WEFT_HOME",
                "WEFT_VERSION",
                "WEFT_PORT",
                "WEFT_SERVICE_HOST",
                "WEFT_SERVICE_PORT_HTTP",
                "WEFT_PORT_7400_TCP_ADDR",
                "WEFT_HTTP_PORT",
                "WEFT_PEERS_PORT_7400_TCP",
                "WEFT_PARTITIONS_SERVICE_HOST",
                "WEFT_PERMISSIONS_PORT_80_UDP_PROTO"
            })
    void theVariablesOfOthersAreLeftAlone(String variable) {
        assertIgnored(variable);
    }

    @Test
    void theSpringStartersVariablesAreLeftAlone() throws IOException {
        String starter = Files.readString(Path.of(
                "../../client-sdk/spring-boot-starter/src/main/java/dev/weft/spring/internal/WeftProperties.java"));
        List<String> own = Setting.flags().stream().map(Setting::variable).toList();

        assertThat(Pattern.compile("@param (\\w+)").matcher(starter).results().map(match -> match.group(1)))
                .flatMap(name -> List.of(name, name.replaceAll("[A-Z]", "_$0")))
                .map(name -> "WEFT_" + name.toUpperCase(Locale.ROOT))
                .filteredOn(variable -> !own.contains(variable))
                .contains("WEFT_MEMORYBUDGET", "WEFT_WAIT_FOR_BROKER")
                .allSatisfy(MistakesTest::assertIgnored);
    }

    private static void assertIgnored(String variable) {
        assertThat(ServerSettings.resolve(Map.of(), Map.of(variable, "1")))
                .isEqualTo(ServerSettings.resolve(Map.of(), Map.of()));
    }
}
