package dev.weft.test.internal;

import dev.weft.client.WeftOptions;
import dev.weft.fabric.Text;
import dev.weft.test.EmbeddedBroker;
import java.nio.file.Path;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ApplicationContextInitializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.Environment;

/** With {@code weft.embedded=true}, a Spring Boot application starts a broker at its own URL unless one runs there. */
public final class DevelopmentInitializer implements ApplicationContextInitializer<ConfigurableApplicationContext> {
    static final String PROPERTY = "weft.embedded";

    @Override
    public void initialize(ConfigurableApplicationContext context) {
        BrokerBean.addTo(context, () -> startIfWanted(context.getEnvironment()));
    }

    private static @Nullable EmbeddedBroker startIfWanted(Environment environment) {
        if (!environment.getProperty(PROPERTY, Boolean.class, false)) {
            return null;
        }
        String url = environment.getProperty(
                BrokerBean.URL_PROPERTY, WeftOptions.defaults().urls());
        String data = environment.getProperty("weft.embedded-data", "");
        Optional<EmbeddedBroker> broker =
                EmbeddedBroker.startUnlessRunningAt(url, data.isBlank() ? null : Path.of(data));
        System.getLogger(EmbeddedBroker.class.getName())
                .log(
                        System.Logger.Level.INFO,
                        broker.map(started -> "An embedded broker is ready at " + Text.printable(started.url()))
                                .orElse("Using the broker that already runs at " + Text.printable(url)));
        return broker.orElse(null);
    }
}
