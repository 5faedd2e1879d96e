package dev.weft.spring.internal.aot;

import dev.weft.spring.internal.ClientSupplier;
import java.lang.reflect.Method;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.generate.GenerationContext;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.beans.factory.aot.BeanRegistrationAotContribution;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.aot.BeanRegistrationCode;
import org.springframework.beans.factory.aot.BeanRegistrationCodeFragments;
import org.springframework.beans.factory.aot.BeanRegistrationCodeFragmentsDecorator;
import org.springframework.beans.factory.support.RegisteredBean;
import org.springframework.javapoet.ClassName;
import org.springframework.javapoet.CodeBlock;

/** Writes the code that defines a declarative client's bean, and the hints for its proxy and its payloads. */
final class ClientProcessor implements BeanRegistrationAotProcessor {
    private static final class Fragments extends BeanRegistrationCodeFragmentsDecorator {
        private final Class<?> type;

        Fragments(BeanRegistrationCodeFragments usual, Class<?> type) {
            super(usual);
            this.type = type;
        }

        /** Beside the interface, which need not be public. */
        @Override
        public ClassName getTarget(RegisteredBean bean) {
            return ClassName.get(type);
        }

        @Override
        public CodeBlock generateInstanceSupplierCode(
                GenerationContext context, BeanRegistrationCode code, boolean allowsShortcut) {
            RuntimeHints hints = context.getRuntimeHints();
            hints.proxies().registerJdkProxy(type);
            for (Method method : type.getMethods()) {
                MessageHints.register(hints, type, method);
            }
            return CodeBlock.of("new $T<>($T.class)", ClientSupplier.class, type);
        }
    }

    @Override
    public @Nullable BeanRegistrationAotContribution processAheadOfTime(RegisteredBean bean) {
        return bean.getMergedBeanDefinition().getInstanceSupplier() instanceof ClientSupplier<?> supplier
                ? BeanRegistrationAotContribution.withCustomCodeFragments(
                        usual -> new Fragments(usual, supplier.type()))
                : null;
    }
}
