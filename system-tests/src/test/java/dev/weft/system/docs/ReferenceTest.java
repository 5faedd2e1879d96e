package dev.weft.system.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.WeftException;
import dev.weft.client.WeftOptions;
import dev.weft.spring.WeftListener;
import dev.weft.system.lab.Lab;
import java.io.IOException;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The manual's links lead somewhere, and its lists of names are those of the code. */
class ReferenceTest {
    private static final String LINK = "]\\(([^)\\s]+)\\)";

    @Test
    void everyLinkLeadsToAFileAndAHeading() throws IOException {
        var broken = new ArrayList<String>();
        for (Page page : Page.all()) {
            for (String link : page.find(LINK)) {
                if (!link.contains("://") && !leadsSomewhere(Lab.ROOT.resolve(page.name()), link)) {
                    broken.add(page.name() + ": " + link);
                }
            }
        }

        assertThat(broken).isEmpty();
    }

    @Test
    void theContentsListEveryPage() throws IOException {
        assertThat(Page.read("docs/README.md").find(LINK).stream().map(link -> "docs/" + link))
                .containsExactlyInAnyOrderElementsOf(Page.all().stream()
                        .map(Page::name)
                        .filter(name -> !name.endsWith("README.md"))
                        .toList());
    }

    @Test
    void theClientsPageHasEachOptionAndReason() throws IOException {
        Page page = Page.read("docs/services/sdk.md");
        String options = page.text().split("## Options")[1];

        assertThat(Pattern.compile("`(with\\w+)`").matcher(options).results().map(match -> match.group(1)))
                .hasSameElementsAs(Stream.of(WeftOptions.class.getMethods())
                        .map(Method::getName)
                        .filter(name -> name.startsWith("with"))
                        .toList());
        assertThat(WeftException.Reason.values())
                .allSatisfy(reason -> assertThat(page.text()).contains("`" + reason + "`"));
    }

    @Test
    void springsPagesHaveEachPropertyAndAttribute() throws IOException {
        Page spring = Page.read("docs/services/spring.md");
        String property = "`((?:management\\.health\\.)?weft\\.(?!outbox.messages)[a-z.-]*[a-z])[`=]";

        assertThat(spring.find(property)).hasSameElementsAs(properties("spring-boot-starter"));
        assertThat(Page.read("docs/services/testing.md").find(property)).containsAll(properties("test"));
        assertThat(WeftListener.class.getDeclaredMethods())
                .allSatisfy(
                        attribute -> assertThat(spring.prose()).containsPattern("`" + attribute.getName() + "[` ]"));
    }

    /** From the metadata that IDEs read, without its groups and the properties that every endpoint has. */
    private static List<String> properties(String module) throws IOException {
        Path metadata = Lab.ROOT.resolve(
                "client-sdk/" + module + "/target/classes/META-INF/spring-configuration-metadata.json");
        return Pattern.compile("\"name\": \"((?!management.endpoint)\\w+\\.[\\w.-]+)\"")
                .matcher(Files.readString(metadata).split("\"properties\"", 2)[1])
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    private static boolean leadsSomewhere(Path from, String link) throws IOException {
        String[] fileAndHeading = link.split("#", 2);
        Path file = fileAndHeading[0].isEmpty() ? from : from.resolveSibling(fileAndHeading[0]);
        if (!Files.exists(file) || fileAndHeading.length == 1) {
            return Files.exists(file);
        }
        return Page.read(file.toString()).find("(?m)^#+ (.*)$").stream()
                .map(heading -> heading.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .replace(' ', '-'))
                .anyMatch(fileAndHeading[1]::equals);
    }
}
