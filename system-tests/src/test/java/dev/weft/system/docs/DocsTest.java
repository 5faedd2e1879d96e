package dev.weft.system.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import java.io.IOException;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Compiles every block of Java in the docs, and runs those that are programs or tests. */
class DocsTest {
    /** What the pages ask for beside the starter. The rest of this test's class path would bring the broker's web server. */
    private static final Pattern LIBRARIES = Pattern.compile(
            "/(client-sdk(?!/spring-cloud)|fabric-adapters/(openmx|tck)|broker/core|broker/streams|aeron-[a-z]+|org/junit|opentest4j|spring-test|spring-boot-test)/");

    /** The Spring test on that page is of the reader's application. */
    private static final Source APPLICATION = Source.of("docs/services/testing.md", 0, """
            @org.springframework.boot.autoconfigure.SpringBootApplication
            class Application {}
            """);

    @TempDir
    static Path classes;

    private static List<Source> sources;
    private static String classPath;

    @RegisterExtension
    final Lab lab = new Lab();

    @BeforeAll
    static void compile() throws IOException {
        sources = Page.all().stream().flatMap(page -> Source.of(page).stream()).toList();
        classPath = Files.readString(Lab.ROOT.resolve("client-sdk/spring-boot-starter/target/service.classpath"))
                + Stream.of(System.getProperty("java.class.path").split(":"))
                        .filter(LIBRARIES.asPredicate())
                        .collect(Collectors.joining(":", ":", ""));

        assertThat(errors(
                        Stream.concat(sources.stream(), Stream.of(APPLICATION)).toList()))
                .isEmpty();
    }

    @Test
    void aMistakeIsReportedAtItsLine() {
        Source wrong = Source.of("docs/page.md", 40, "weft.flush();\nweft.noSuchCall();\n");

        assertThat(errors(List.of(wrong))).contains("docs/page.md:42: error", "noSuchCall");
    }

    @Test
    void noJavaGoesUnchecked() throws IOException {
        for (Page page : Page.all()) {
            assertThat(page.blocks())
                    .filteredOn(block -> !block.language().equals("java"))
                    .allSatisfy(block -> {
                        String place = page.name() + ":" + block.line();
                        assertThat(block.language()).as(place).isIn("", "text", "sh", "console", "xml", "yaml");
                        assertThat(block.text())
                                .as("%s looks like Java, and is not marked so", place)
                                .doesNotContainPattern("(?m)(\\);|\\) \\{|^import .*;)\\s*(//.*)?$");
                    });
        }
        assertThat(sources.stream().filter(Source::isProgram).map(Source::className))
                .as("the programs that a test here or in TutorialTest runs")
                .containsExactlyInAnyOrder("docs_services_sdk.Hello", "docs_services_spring.PricingService", "greeter.Greeter");
    }

    @Test
    void dependenciesAreOnThisVersionOfModulesThatExist() throws IOException {
        String bom = Files.readString(Lab.ROOT.resolve("bom/pom.xml"));
        var dependency = Pattern.compile("dev.weft</groupId>\\s*(<artifactId>.*>)\\s*<version>(.*)<");

        assertThat(Page.all().stream()
                        .flatMap(page -> page.texts("xml").stream())
                        .flatMap(xml -> dependency.matcher(xml).results()))
                .isNotEmpty()
                .allSatisfy(match -> {
                    assertThat(bom).contains(match.group(1));
                    assertThat(match.group(2)).isEqualTo(System.getProperty("weft.version"));
                });
    }

    @Test
    void theProgramsWork() {
        Host host = lab.localHost();
        host.broker().awaitLog("ready");

        assertThat(java(host, List.of("docs_services_sdk.Hello")).awaitSuccess().output())
                .isEqualTo("one\ntwo\nthree\n");

        Child service = java(host, List.of("docs_services_spring.PricingService")).awaitOutput("Started PricingService");
        String order = "{\"item\":\"wool\",\"count\":2}";
        assertThat(host.weft("request", "price.eu", order).awaitSuccess().output())
                .isEqualTo("{\"cents\":240}\n");
        host.weft("pub", "orders.eu", order).awaitSuccess();
        host.weft("pub", "audit.door", "opened").awaitSuccess();
        service.awaitOutput("Order[item=wool, count=2]").awaitOutput("1 lines");
    }

    @Test
    void theTestsPass() {
        List<String> tests = sources.stream()
                .filter(Source::isTest)
                .map(test -> "--select-class=" + test.className())
                .toList();
        var command = new ArrayList<>(List.of("org.junit.platform.console.ConsoleLauncher", "execute"));
        command.add("--fail-if-no-tests");
        command.addAll(tests);

        String report = java(lab.localHost(), command).awaitSuccess().output();

        assertThat(tests).allSatisfy(test -> assertThat(report).contains(test.substring(test.indexOf('.') + 1)));
        assertThat(report).contains(" 0 tests skipped", " 0 tests aborted", " 0 containers skipped");
    }

    private static String errors(List<Source> units) {
        var messages = new StringWriter();
        var options = List.of("--release", "17", "-parameters", "-proc:none", "-cp", classPath, "-d", classes + "");
        boolean compiled = ToolProvider.getSystemJavaCompiler()
                .getTask(messages, null, null, options, null, units)
                .call();
        return compiled ? "" : "Does not compile:\n" + messages;
    }

    private static Child java(Host host, List<String> arguments) {
        var all = new ArrayList<>(List.of(Host.ADD_OPENS, "-cp", classes + ":" + classPath));
        all.addAll(arguments);
        return host.java(Host.JDK, "docs", all.toArray(String[]::new));
    }
}
