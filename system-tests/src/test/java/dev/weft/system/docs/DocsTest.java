package dev.weft.system.docs;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.lab.Child;
import dev.weft.system.lab.Extended;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Segment;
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
            "/(client-sdk(?!/spring-cloud)|fabric-adapters/(openmx|tck)|broker/core|broker/streams|aeron-[a-z]+|RoaringBitmap|org/junit|opentest4j|spring-test|spring-boot-test)/");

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
                    .filteredOn(block -> !List.of("java", "js").contains(block.language()))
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
                .containsExactlyInAnyOrder(
                        "README.Greet",
                        "docs_services_sdk.Hello",
                        "docs_services_durable.Billing",
                        "docs_services_key_value.Flags",
                        "docs_services_observability.Metered",
                        "docs_services_spring.PricingService",
                        "docs_services_spring_cloud_stream.Charging",
                        "greeter.Greeter");
        assertThat(Page.all().stream()
                        .filter(page -> !page.texts("js").isEmpty())
                        .map(Page::name))
                .as("the pages whose JavaScript a test here runs")
                .containsExactlyInAnyOrder("docs/services/nats.md", "docs/services/jetstream.md");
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
        assertThat(Page.all().stream().flatMap(page -> page.find("`dev\\.weft:([\\w-]+)`").stream()))
                .isNotEmpty()
                .allSatisfy(artifact -> assertThat(bom).contains("<artifactId>" + artifact + "<"));
    }

    @Test
    void theProgramsWork() {
        Host host = lab.localHost();
        host.broker("--data", lab.file("data").toString()).awaitLog("ready");

        assertThat(java(host, List.of("README.Greet")).awaitSuccess().output()).isEqualTo("Hello, Ada\n");
        assertThat(java(host, List.of("docs_services_durable.Billing"))
                        .awaitSuccess()
                        .output())
                .isEqualTo("issued\npaid\n");
        assertThat(java(host, List.of("docs_services_key_value.Flags"))
                        .awaitSuccess()
                        .output())
                .isEqualTo("off\n");
        assertThat(java(host, List.of("docs_services_observability.Metered"))
                        .awaitSuccess()
                        .output())
                .isEqualTo("1.0\n");
        assertThat(java(host, List.of("docs_services_sdk.Hello")).awaitSuccess().output())
                .isEqualTo("one\ntwo\nthree\n");

        Child service =
                java(host, List.of("docs_services_spring.PricingService")).awaitOutput("Started PricingService");
        String order = "{\"item\":\"wool\",\"count\":2}";
        assertThat(host.weft("request", "price.eu", order).awaitSuccess().output())
                .isEqualTo("{\"cents\":240}\n");
        host.weft("pub", "orders.eu", order).awaitSuccess();
        host.weft("pub", "audit.door", "opened").awaitSuccess();
        service.awaitOutput("Order[item=wool, count=2]").awaitOutput("[opened]");
        host.weft("pub", "payments.due", "invoice-1", "--durable").awaitSuccess();
        service.awaitOutput("Charged invoice-1");
    }

    @Test
    void theBindersProgramWorks() throws IOException {
        Host host = lab.localHost();
        host.broker("--data", lab.file("data").toString()).awaitLog("ready");
        Path binder = Lab.ROOT.resolve("client-sdk/spring-cloud-stream-binder/target");
        Path settings = Files.writeString(
                lab.file("application.yaml"),
                Page.read("docs/services/spring-cloud-stream.md").texts("yaml").getFirst());

        host.java(
                        Host.JDK,
                        "binder",
                        Host.ADD_OPENS,
                        "-cp",
                        classes + ":" + binder.resolve("classes") + ":"
                                + Files.readString(binder.resolve("service.classpath")),
                        "docs_services_spring_cloud_stream.Charging",
                        "--spring.config.location=" + settings)
                .awaitOutput("Started Charging");
        host.weft("pub", "orders", "wool", "--durable").awaitSuccess();

        assertThat(host.weft("stream", "read", "payments", "--follow", "--count", "1")
                        .awaitSuccess()
                        .output())
                .isEqualTo("paid wool\n");
    }

    @Test
    @Extended
    void nodeReachesTheTutorialsServiceAndAStream() throws IOException {
        Path modules = Lab.ROOT.resolve("system-tests/clients/node_modules");
        Prerequisites.require(Files.exists(modules), "'npm ci' has not run in " + modules.getParent());
        Files.createSymbolicLink(lab.file("node_modules"), modules);
        Host host = lab.localHost();
        Child broker = host.broker(
                        "--insecure",
                        "--nats",
                        "127.0.0.1:0",
                        "--data",
                        lab.file("data").toString())
                .awaitLog("ready");
        String address = broker.errors().replaceAll("(?s).* nats://([\\d.:]+).*", "$1");
        Child service = java(host, List.of("greeter.Greeter")).awaitOutput("Started Greeter");

        assertThat(node(host, "nats", address)).isEqualTo("Hello, Ada\n");
        service.awaitOutput("Guest book: Ada in cairo");
        assertThat(node(host, "jetstream", address)).isEqualTo("order 1\n");
    }

    /** Runs the JavaScript of a page, and returns its output. */
    private String node(Host host, String page, String address) throws IOException {
        String program = Page.read("docs/services/" + page + ".md").texts("js").getFirst();
        Path file = Files.writeString(lab.file(page + ".mjs"), program.replace("127.0.0.1:4222", address));
        return host.start(page, List.of("node", file.toString())).awaitSuccess().output();
    }

    @Test
    @Extended
    void theStepsSecureAMeshOfThree() throws IOException {
        Page page = Page.read("docs/operating/security.md");
        List<String> commands = page.texts("sh");
        Segment segment = lab.segment();
        List<Host> hosts = Stream.of("a", "b", "c").map(segment::host).toList();
        shell(hosts.getFirst(), page.find("`(weft keygen tls [^`]*)`").getFirst())
                .awaitSuccess();

        for (Host host : hosts) {
            host.run("ip", "address", "add", "192.0.2." + (hosts.indexOf(host) + 1) + "/24", "dev", Segment.INTERFACE);
            shell(
                            host.with("WEFT_NAME", host.name())
                                    .with("WEFT_DIR", host.directory().toString()),
                            commands.getFirst())
                    .awaitLog("ready");
        }

        hosts.getFirst().awaitPeers(hosts.subList(1, 3));
        hosts.getLast().awaitPeers(hosts.subList(0, 2));
        assertThat(shell(hosts.getLast(), commands.get(1)).awaitSuccess().output())
                .contains("192.0.2.2", "192.0.2.3");
    }

    /** Runs a page's {@code weft} command in this test's own directory. */
    private Child shell(Host host, String command) {
        String script = "cd \"$1\" && exec \"$0\"/" + command.replace("host-a", "192.0.2.1");
        return host.start(
                "step",
                List.of("sh", "-c", script, Lab.ROOT + "", lab.file("tls").getParent() + ""));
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
