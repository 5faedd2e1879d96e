package dev.weft.test;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.client.Weft;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.Banner;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.test.context.TestContext;
import org.springframework.test.context.TestContextManager;
import org.springframework.test.context.junit.jupiter.SpringJUnitConfig;

class SpringTest {
    @Configuration(proxyBeanMethods = false)
    static class Service {
        @Bean
        Weft weft(@Value("${weft.url}") String url) {
            return Weft.connect(url);
        }

        /** The context only logs a failure here, so it is kept. */
        @Bean
        Farewell farewell(Weft weft) {
            return new Farewell(weft, new AtomicBoolean());
        }
    }

    record Farewell(Weft weft, AtomicBoolean delivered) implements AutoCloseable {
        @Override
        public void close() {
            Exchange.assertDelivers(weft, weft);
            delivered.set(true);
        }
    }

    @EmbeddedWeft
    @SpringBootTest(
            classes = Service.class,
            properties = {"weft.url=ipc://overridden", "weft.embedded=true", "spring.main.banner-mode=off"})
    static class WithBoot {}

    @EmbeddedWeft
    @SpringJUnitConfig(Service.class)
    static class Plain {}

    static class Alike extends Plain {}

    @EmbeddedWeft(exclusive = true)
    static class Exclusive extends Plain {
        class Inner {}
    }

    static class AlsoExclusive extends Exclusive {}

    private final List<TestContext> contexts = new ArrayList<>();

    @TempDir
    Path directory;

    @AfterEach
    void leavesNoThread() {
        closeContexts();
        assertThat(Exchange.weftThreads()).isEmpty();
    }

    @Test
    void theAnnotationsBrokerWinsOverPropertiesAndOutlastsTheBeans() {
        ApplicationContext context = contextOf(WithBoot.class);
        EmbeddedBroker broker = context.getBean(EmbeddedBroker.class);
        Farewell farewell = context.getBean(Farewell.class);
        Exchange.assertDelivers(broker.connect(), context.getBean(Weft.class));

        closeContexts();

        assertThat(farewell.delivered()).isTrue();
        Exchange.assertGone(broker.url());
    }

    @Test
    void classesShareABrokerUnlessTheyAreExclusive() {
        assertThat(urlOf(Alike.class)).isEqualTo(urlOf(Plain.class));
        assertThat(urlOf(Exclusive.Inner.class)).isEqualTo(urlOf(Exclusive.class));
        assertThat(List.of(urlOf(Plain.class), urlOf(Exclusive.class), urlOf(AlsoExclusive.class)))
                .doesNotHaveDuplicates();
    }

    @Test
    void theFirstApplicationWithThePropertyStartsABrokerAndTheNextUsesIt() {
        try (var first = run(Service.class, "--weft.embedded=true");
                var second = run(Service.class, "--weft.embedded=true")) {
            assertThat(second.getBeansOfType(EmbeddedBroker.class)).isEmpty();
            Exchange.assertDelivers(first.getBean(Weft.class), second.getBean(Weft.class));
        }
        assertThat(directory).isEmptyDirectory();
    }

    @Test
    void withoutThePropertyNoBrokerStarts() {
        assertThatThrownBy(() -> run(Service.class, "--weft.name=any")).hasStackTraceContaining("No broker is running");
    }

    @Test
    void anApplicationThatFailsToStartStopsItsBroker() {
        assertThatThrownBy(() -> run(Farewell.class, "--weft.embedded=true"))
                .hasMessageContaining("dev.weft.client.Weft");
        assertThat(directory).isEmptyDirectory();
    }

    private ConfigurableApplicationContext run(Class<?> source, String argument) {
        return new SpringApplicationBuilder(source)
                .bannerMode(Banner.Mode.OFF)
                .run(argument, "--weft.url=ipc://" + directory, "--logging.level.org.springframework=off");
    }

    private String urlOf(Class<?> test) {
        return contextOf(test).getEnvironment().getRequiredProperty("weft.url");
    }

    private ApplicationContext contextOf(Class<?> test) {
        TestContext context = new TestContextManager(test).getTestContext();
        contexts.add(context);
        return context.getApplicationContext();
    }

    private void closeContexts() {
        contexts.forEach(context -> context.markApplicationContextDirty(null));
    }
}
