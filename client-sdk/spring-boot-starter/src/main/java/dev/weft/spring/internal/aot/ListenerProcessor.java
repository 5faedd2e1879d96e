package dev.weft.spring.internal.aot;

import dev.weft.spring.internal.ListenerFinder;
import java.lang.reflect.Method;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.aot.BeanRegistrationAotContribution;
import org.springframework.beans.factory.aot.BeanRegistrationAotProcessor;
import org.springframework.beans.factory.support.RegisteredBean;
import org.springframework.util.ClassUtils;

/** Adds the hints for a bean's listeners and their payloads. */
final class ListenerProcessor implements BeanRegistrationAotProcessor {
    @Override
    public @Nullable BeanRegistrationAotContribution processAheadOfTime(RegisteredBean bean) {
        Class<?> type = ClassUtils.getUserClass(bean.getBeanClass());
        Set<Method> listeners = ListenerFinder.annotatedIn(type).keySet();
        return listeners.isEmpty()
                ? null
                : (context, code) ->
                        listeners.forEach(method -> MessageHints.register(context.getRuntimeHints(), type, method));
    }
}
