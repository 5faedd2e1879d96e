package dev.weft.spring.internal;

import dev.weft.spring.ImportWeftClients;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.type.AnnotationMetadata;

/** Defines a bean for each interface that an {@link ImportWeftClients} names. */
public final class ClientRegistrar implements ImportBeanDefinitionRegistrar {
    @Override
    public void registerBeanDefinitions(AnnotationMetadata metadata, BeanDefinitionRegistry registry) {
        metadata.getAnnotations().stream(ImportWeftClients.class).forEach(annotation -> {
            for (Class<?> type : annotation.getClassArray("value")) {
                if (!registry.containsBeanDefinition(type.getName())) {
                    registry.registerBeanDefinition(type.getName(), definition(type));
                }
            }
        });
    }

    private static <T> RootBeanDefinition definition(Class<T> type) {
        return new RootBeanDefinition(type, new ClientSupplier<>(type));
    }
}
