package dev.weft.server;

import static dev.weft.server.ServerSettingsTest.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.weft.broker.Permission.Patterns;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A file that allows more than it seems to stops the start. */
class PastedConfigTest {
    private static final String YAML = """
            # Comments may have \u201Canything\u201D\u00A0in them.
            weft.permissions:
              - identity: '*'
                publish:
                  allow: ['>']
                  deny: %s
            """;
    private static final String PROPERTIES = """
            # A comment does not go on \\
            weft.permissions[0].identity=user:1, \\
                user:2

            weft.permissions[0].publish.allow=>
            weft.permissions[0].publish.deny=%s
            """;

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '"', textBlock = """
            payroll#   | 00A0 | no-break space
            payroll#   | 2003 | em space
            #payroll   | 3000 | ideographic space
            a,payroll# | 202F | narrow no-break space
            payroll#   | 200B | zero width space
            pay#roll   | 200D | zero width joiner
            pay#roll   | 00AD | soft hyphen
            #payroll   | FEFF | zero width no-break space
            #payroll   | 200E | left-to-right mark
            payroll#   | FE0F | variation selector
            payroll#   | 3164 | hangul filler
            #          | 2003 | em space
            #payroll#  | 2019 | typographic quote
            #payroll#  | 201E | typographic quote
            #payroll#  | 00AB | typographic quote
            a.#b#.c    | 201D | Remove the quotes
            a, #b#     | 0027 | Remove the quotes
            a, #b#     | 0060 | Remove the quotes
            pay#roll   | 2013 | no plain hyphen
            pay#roll   | 2011 | no plain hyphen
            payroll.#  | FF1E | looks like >
            a#b        | FF0C | looks like ,
            of#ce      | FB01 | looks like fi
            """)
    void aRuleThatWouldDenyNothingIsRefusedWithItsLineAndCause(String form, String hex, String cause) {
        String rule = form.replace("#", Character.toString(Integer.parseInt(hex, 16)));

        assertRefused(() -> read("weft.yaml", YAML.formatted(rule)), "line 6", "U+" + hex, cause);
        assertRefused(() -> read("weft.properties", PROPERTIES.formatted(rule)), "line 6", "U+" + hex, cause);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "gehälter.>",
                "給与.*",
                "o\u2019brien",
                "o'brien",
                "\u0645\u06CC\u200C\u0631\u0648\u0645",
                "\u2764\uFE0F"
            })
    void aRuleInAnyLanguageStays(String rule) {
        for (ServerSettings settings :
                List.of(read("weft.yaml", YAML.formatted(rule)), read("weft.properties", PROPERTIES.formatted(rule)))) {
            assertThat(settings.broker().permissions().getFirst().publish().deny())
                    .containsExactly(rule);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"!payroll", "&payroll", "pay\u0007roll"})
    void aRuleThatYamlTakesForSomethingElseIsRefused(String rule) {
        assertRefused(() -> read("weft.yaml", YAML.formatted(rule)), "line 6");
    }

    @Test
    void keysIndentationIdentitiesFlagsAndTheJavaApiAreCheckedToo() {
        String good = YAML.formatted("payroll");

        assertRefused(() -> read("a.yaml", good.replace("deny", "deny\u200B")), "line 6", "U+200B");
        assertRefused(
                () -> read("a.yaml", good.replace("      deny", "\u00A0".repeat(6) + "deny")), "line 6", "U+00A0");
        assertRefused(() -> read("a.yaml", good.replace("deny: ", "deny:\u00A0")), "line 6", "U+00A0");
        assertRefused(() -> read("a.yaml", good.replace("allow: ", "allow:\u00A0")), "line 5", "U+00A0");
        assertRefused(() -> read("a.yaml", good.replace("'*'", "cert:guest\u00A0")), "line 3", "U+00A0");
        assertRefused(() -> ServerSettings.resolve(Map.of("mesh", "\u201Ca\u201D"), Map.of()), "--mesh", "U+201C");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new Patterns(List.of(">"), List.of("payroll\u200B")))
                .withMessageContaining("U+200B");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " \r\n\n", "\uFEFF", "# weft: {}\n", "---\n", "{}", "weft:\n", "weft: {}", "null"})
    void aFileWithNoSettingsIsRefused(String text) {
        assertRefused(() -> read("weft.yaml", text), "weft.yaml", "no settings");
    }

    @Test
    void soIsAPropertiesFile() {
        assertRefused(() -> read("weft.properties", "# nothing\n"), "weft.properties", "no settings");
    }

    private ServerSettings read(String name, String text) {
        try {
            Path file = Files.writeString(directory.resolve(name), text);
            return ServerSettings.resolve(Map.of("config", file.toString()), Map.of());
        } catch (IOException e) {
            throw new AssertionError(e);
        }
    }
}
