package dev.weft.server;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.BrokerSettings;
import dev.weft.server.Setting.Scope;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The page says what the table of settings says, and the table what a broker does. */
class ConfigurationPageTest {
    private static final Path DOCS = Path.of("../../docs");

    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "OUTSIDE_FILE")
    void thePageListsEachSettingWithItsDefaultAndNoOther(Scope scope) throws IOException {
        String heading = switch (scope) {
            case MAIN, OUTSIDE_FILE -> "Settings";
            case PERMISSION -> "A permission";
            case PATTERNS -> "Publish and subscribe";
            case NATS_USER -> "A NATS user";
            case PARTITION -> "A partition";
        };
        List<List<String>> expected = Arrays.stream(Setting.values())
                .filter(setting -> scope.settings().contains(setting)
                        || (scope == Scope.MAIN && Setting.flags().contains(setting)))
                .map(setting -> row(setting, scope))
                .toList();

        assertThat(rowsUnder(heading)).containsExactlyElementsOf(expected);
    }

    @Test
    void theDefaultsAreThoseOfAnEmbeddedBroker() {
        BrokerSettings broker =
                ServerSettings.resolve(Map.of("name", "a"), Map.of()).broker();

        assertThat(broker).isEqualTo(BrokerSettings.named("a").withListen(broker.listen()));
        assertThat(Setting.DIR.fallback().text())
                .startsWith(broker.listen().getFirst().address() + " ");
        assertThat(Setting.MAX_MESSAGE.fallback().text()).startsWith((broker.maxMessageBytes() >> 20) + "MiB");
    }

    @ParameterizedTest
    @EnumSource
    void everySettingIsRead(Setting setting) throws IOException {
        Map<Scope, String> places = Map.of(
                Scope.MAIN, "weft.",
                Scope.PERMISSION, "weft.permissions[0].",
                Scope.PATTERNS, "weft.permissions[0].publish.",
                Scope.NATS_USER, "weft.nats-users[0].",
                Scope.PARTITION, "weft.partitions.a.");
        Path file = directory.resolve("weft.properties");
        for (var place : places.entrySet()) {
            if (place.getKey().settings().contains(setting)) {
                String key = place.getValue() + setting.key();
                String identity = key.startsWith("weft.permissions[") && setting != Setting.IDENTITY
                        ? "weft.permissions[0].identity=*\n"
                        : "";
                Files.writeString(file, identity + key + ".nonsense=1");

                ServerSettingsTest.assertRefused(
                        () -> ServerSettings.resolve(Map.of("config", file.toString()), Map.of()), key);
            }
        }
        if (Setting.flags().contains(setting)) {
            ServerSettingsTest.assertRefused(
                    () -> ServerSettings.resolve(Map.of(), Map.of(setting.variable(), "\0,,")), setting.variable());
        }
    }

    @Test
    void theExamplesAreValid() throws IOException {
        String pages = Files.readString(DOCS.resolve("reference/configuration.md"))
                + Files.readString(DOCS.resolve("operating/partitions.md"))
                + Files.readString(DOCS.resolve("services/nats.md"));

        assertThat(Pattern.compile("(?s)```\\w+\n(weft(:\n|\\.).*?)```")
                        .matcher(pages)
                        .results())
                .hasSizeGreaterThan(3)
                .allSatisfy(block -> {
                    Path file = directory.resolve(block.group(2).equals(".") ? "a.properties" : "a.yaml");
                    Files.writeString(file, block.group(1));
                    assertThat(ServerSettings.resolve(Map.of("config", file.toString()), Map.of()))
                            .isNotEqualTo(ServerSettings.resolve(Map.of(), Map.of()));
                });
    }

    private static List<String> row(Setting setting, Scope scope) {
        String key = code(setting.key(), scope.settings().contains(setting));
        Setting.Default fallback = setting.fallback();
        String shown = fallback.isValue() ? code(fallback.text(), true) : fallback.text();
        boolean hasFlag = Setting.flags().contains(setting);
        return scope == Scope.MAIN
                ? List.of(key, code(setting.flag(), hasFlag), code(setting.variable(), hasFlag), shown)
                : List.of(key, shown);
    }

    private static String code(String text, boolean present) {
        return present ? "`" + text + "`" : "";
    }

    /** Without the table's head, and without each row's last cell, which is prose. */
    private static List<List<String>> rowsUnder(String heading) throws IOException {
        return Files.readAllLines(DOCS.resolve("reference/configuration.md")).stream()
                .dropWhile(line -> !line.endsWith("# " + heading))
                .skip(1)
                .takeWhile(line -> !line.startsWith("#"))
                .filter(line -> line.startsWith("|"))
                .skip(2)
                .map(line -> Arrays.stream(line.split("\\|"))
                        .skip(1)
                        .map(String::strip)
                        .toList())
                .map(cells -> cells.subList(0, cells.size() - 1))
                .toList();
    }
}
