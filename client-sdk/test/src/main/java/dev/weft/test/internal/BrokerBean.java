package dev.weft.test.internal;

import dev.weft.test.EmbeddedBroker;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.BeanDefinitionRegistryPostProcessor;
import org.springframework.beans.factory.support.DefaultSingletonBeanRegistry;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.MapPropertySource;

/**
 * Starts a context's broker as the first step of its refresh. That is before any condition reads {@code weft.url}, and
 * late enough for a failure of the context to close the broker.
 */
final class BrokerBean implements BeanDefinitionRegistryPostProcessor {
    static final String URL_PROPERTY = "weft.url";
    private static final String NAME = "embeddedWeftBroker";

    private final ConfigurableApplicationContext context;
    private final Supplier<@Nullable EmbeddedBroker> start;

    private BrokerBean(ConfigurableApplicationContext context, Supplier<@Nullable EmbeddedBroker> start) {
        this.context = context;
        this.start = start;
    }

    /** The supplier gives null if no broker is needed after all. */
    static void addTo(ConfigurableApplicationContext context, Supplier<@Nullable EmbeddedBroker> start) {
        context.addBeanFactoryPostProcessor(new BrokerBean(context, start));
    }

    static void override(ConfigurableApplicationContext context, String property, String value) {
        context.getEnvironment()
                .getPropertySources()
                .addFirst(new MapPropertySource(NAME + ":" + property, Map.of(property, value)));
    }

    @Override
    public void postProcessBeanDefinitionRegistry(BeanDefinitionRegistry registry) {
        var beans = (DefaultSingletonBeanRegistry) context.getBeanFactory();
        EmbeddedBroker broker = start.get();
        if (broker != null) {
            // The first to be registered is the last to be destroyed, so clients can drain.
            beans.registerDisposableBean(NAME, broker::close);
            beans.registerSingleton(NAME, broker);
            override(context, URL_PROPERTY, broker.url());
        }
    }
}
