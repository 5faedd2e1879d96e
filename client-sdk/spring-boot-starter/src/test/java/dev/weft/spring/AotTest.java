package dev.weft.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.proxies;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.resource;

import dev.weft.client.proxy.WeftPublish;
import dev.weft.client.proxy.WeftRequest;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.StreamConfig;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.GeneratedFiles.Kind;
import org.springframework.aot.generate.InMemoryGeneratedFiles;
import org.springframework.aot.generate.NameGenerator;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.TypeHint;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.javapoet.ClassName;
import reactor.core.publisher.Mono;

/** What Spring's ahead-of-time processing makes of a service. The system tests compile and run such code. */
@Tag(WithBroker.SPRING_BOOT_4) // whose generator has another name
class AotTest {
    record Question(Topic topic) {}

    record Topic(String name) {}

    record Answer(int number) {}

    record Told(String text) {}

    record Heard(String text) {}

    interface Oracle {
        @WeftRequest("ask")
        Mono<List<Answer>> ask(Question question);

        @WeftPublish("tell")
        void tell(Told told);
    }

    abstract static class Ear<T> {
        @WeftListener(value = "tell", broadcast = true)
        void hear(T heard) {}
    }

    @ImportWeftClients(Oracle.class)
    static class Service extends Ear<Heard> {}

    @Test
    void clientsAreGeneratedAndAllThatIsReachedByReflectionHasHints() throws IOException {
        var files = new InMemoryGeneratedFiles();
        var generation = new DefaultGenerationContext(new NameGenerator(ClassName.get(Service.class)), files);
        try (var context = new AnnotationConfigApplicationContext()) {
            context.register(Service.class, WeftAutoConfiguration.class);
            new ApplicationContextAotGenerator().processAheadOfTime(context, generation);
        }
        generation.writeGeneratedContent();

        assertThat(files.getGeneratedFileContent(Kind.SOURCE, "dev/weft/spring/AotTest__BeanDefinitions.java"))
                .contains("new ClientSupplier<>(AotTest.Oracle.class)");
        RuntimeHints hints = generation.getRuntimeHints();
        assertThat(proxies().forInterfaces(Oracle.class)).accepts(hints);
        assertThat(resource().forResource("dev/weft/spring/outbox.sql")).accepts(hints);
        assertThat(methods(hints, Oracle.class)).contains("ask", "tell");
        assertThat(methods(hints, Ear.class)).contains("hear");
        assertThat(methods(hints, Topic.class)).contains("name");
        assertThat(methods(hints, Answer.class)).contains("number");
        assertThat(methods(hints, Told.class)).contains("text");
        assertThat(methods(hints, Heard.class)).contains("text");
        assertThat(methods(hints, Reply.Done.class)).contains("value");
        assertThat(methods(hints, StreamConfig.class)).contains("subjects");
    }

    private static List<String> methods(RuntimeHints hints, Class<?> type) {
        TypeHint hint = hints.reflection().getTypeHint(type);
        assertThat(hint).as("the hint for %s", type).isNotNull();
        return hint.methods().map(method -> method.getName()).toList();
    }
}
