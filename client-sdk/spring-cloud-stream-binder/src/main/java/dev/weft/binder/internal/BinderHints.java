package dev.weft.binder.internal;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.boot.context.properties.bind.BindableRuntimeHintsRegistrar;
import org.springframework.messaging.MessageHeaders;
import org.springframework.util.ReflectionUtils;

/** The runtime hints for the binder's settings, and for what it reaches in Spring by reflection. */
final class BinderHints implements RuntimeHintsRegistrar {
    @Override
    public void registerHints(RuntimeHints hints, @Nullable ClassLoader loader) {
        BindableRuntimeHintsRegistrar.forTypes(BindingSettings.class, Settings.ForStreams.class)
                .registerHints(hints);
        hints.resources().registerPattern("META-INF/spring.binders");
        hints.reflection().registerMethod(Retries.builder(), ExecutableMode.INVOKE);
        registerField(hints, MessageHeaders.class, "headers");
        if (Subscribers.SINK != null) {
            hints.reflection().registerField(Subscribers.SINK);
        }
        registerField(hints, Retries.builder().getReturnType(), "retryPolicy");
    }

    private static void registerField(RuntimeHints hints, Class<?> type, String name) {
        hints.reflection().registerField(Objects.requireNonNull(ReflectionUtils.findField(type, name)));
    }
}
