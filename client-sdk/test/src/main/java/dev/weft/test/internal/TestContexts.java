package dev.weft.test.internal;

import dev.weft.test.EmbeddedBroker;
import dev.weft.test.EmbeddedWeft;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.test.context.ContextConfigurationAttributes;
import org.springframework.test.context.ContextCustomizer;
import org.springframework.test.context.ContextCustomizerFactory;
import org.springframework.test.context.MergedContextConfiguration;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.util.ClassUtils;

/** Carries out {@link EmbeddedWeft}. */
public final class TestContexts implements ContextCustomizerFactory {
    /** Spring shares a context between the classes whose customizers are equal. */
    private record Customizer(@Nullable Class<?> owner) implements ContextCustomizer {
        @Override
        public void customizeContext(ConfigurableApplicationContext context, MergedContextConfiguration configuration) {
            // A test keeps to its own broker, whatever the application does on a developer's machine.
            BrokerBean.override(context, DevelopmentInitializer.PROPERTY, "false");
            BrokerBean.addTo(context, EmbeddedBroker::start);
        }
    }

    @Override
    public @Nullable ContextCustomizer createContextCustomizer(
            Class<?> test, List<ContextConfigurationAttributes> attributes) {
        EmbeddedWeft annotation = TestContextAnnotationUtils.findMergedAnnotation(test, EmbeddedWeft.class);
        return annotation == null ? null : new Customizer(annotation.exclusive() ? outermost(test) : null);
    }

    private static Class<?> outermost(Class<?> test) {
        return ClassUtils.isInnerClass(test) ? outermost(Objects.requireNonNull(test.getEnclosingClass())) : test;
    }
}
