package dev.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The manual's page has the commands and options that {@code --help} has, and no others. */
class CommandPageTest {
    private static final Path PAGES = Path.of("../docs/reference");
    private static final String OPTION = "(--[a-z][a-z-]*)";

    /** The page names these once for all commands. */
    private static final Set<String> COMMON = Set.of("--help", "--version", "--url", "--tls-dir");

    static List<String> commands() {
        return subcommands("");
    }

    @ParameterizedTest
    @MethodSource("commands")
    void thePageHasEachCommandWithItsOptions(String command) throws IOException {
        String part = String.join(
                "\n",
                parts().stream()
                        .filter(each -> subjectsOf(each).contains(command))
                        .toList());
        assertThat(part).as("what the page says of " + command).isNotEmpty();
        assertThat(subcommands(command)).allSatisfy(name -> assertThat(part).containsPattern("`" + name + "[` ]"));

        var named = new TreeSet<>(find(OPTION, part));
        named.addAll(COMMON);
        if (command.equals("broker") || command.equals("doctor")) {
            named.addAll(find(OPTION, Files.readString(PAGES.resolve("configuration.md"))));
        }
        assertThat(options(command)).isSubsetOf(named);
    }

    @Test
    void thePageHasNoOtherCommandOrOption() throws IOException {
        for (String part : parts()) {
            List<String> subjects = subjectsOf(part);
            assertThat(commands()).containsAll(subjects);
            var known = new TreeSet<String>();
            subjects.forEach(command -> known.addAll(options(command)));
            assertThat(find(OPTION, part)).as("the options of " + subjects).isSubsetOf(known);
        }
    }

    /** A part is a row of the first table of commands, or a section. */
    private static List<String> parts() throws IOException {
        List<String> sections =
                List.of(Files.readString(PAGES.resolve("command-line.md")).split("\n## "));
        return Stream.concat(
                        sections.getFirst()
                                .lines()
                                .filter(line -> line.startsWith("| `weft "))
                                .map(line -> line.substring(2)),
                        sections.stream().skip(1))
                .toList();
    }

    private static List<String> subjectsOf(String part) {
        return find("`weft ([a-z]+)", part.split("[|\n]", 2)[0]);
    }

    /** Those of its subcommands too. */
    private static List<String> options(String command) {
        String help = help(command).replaceAll("--\\[no-]([a-z-]+)", "--$1, --no-$1");
        var options = new ArrayList<>(
                find(OPTION, String.join(" ", find("(?m)^ {2}(?:-\\w,| {3}) ((?:--[a-z-]+(?:, )?)+)", help))));
        subcommands(command).forEach(name -> options.addAll(options(command + " " + name)));
        return options;
    }

    private static List<String> subcommands(String command) {
        String[] halves = help(command).split("\nCommands:\n");
        return halves.length == 1
                ? List.of()
                : find("(?m)^ {2}([a-z-]+)", halves[1]).stream()
                        .filter(name -> !name.equals("help"))
                        .toList();
    }

    private static String help(String command) {
        var out = new StringWriter();
        assertThat(Main.run(
                        new PrintWriter(out),
                        new PrintWriter(out),
                        (command + " --help").strip().split(" ")))
                .isZero();
        return out.toString();
    }

    private static List<String> find(String regex, String text) {
        return Pattern.compile(regex)
                .matcher(text)
                .results()
                .map(match -> match.group(1))
                .toList();
    }
}
