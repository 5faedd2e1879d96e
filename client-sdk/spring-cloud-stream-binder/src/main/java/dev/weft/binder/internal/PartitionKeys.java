package dev.weft.binder.internal;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.util.Base64;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.cloud.stream.binder.BinderHeaders;
import org.springframework.cloud.stream.binder.ProducerProperties;
import org.springframework.expression.Expression;
import org.springframework.messaging.Message;
import org.springframework.messaging.MessageHeaders;
import org.springframework.util.ReflectionUtils;

/**
 * Stands in for a partition-key-expression, and notes its value in the message. Spring evaluates that before it encodes the payload, and
 * would tell the binder only a partition's number.
 */
final class PartitionKeys implements InvocationHandler {
    private static final String HEADER = "scst_weftKey";

    private final Expression expression;

    private PartitionKeys(Expression expression) {
        this.expression = expression;
    }

    static void noteIn(ProducerProperties properties) {
        Expression given = properties.getPartitionKeyExpression();
        if (given != null && !Proxy.isProxyClass(given.getClass())) {
            properties.setPartitionKeyExpression((Expression) Proxy.newProxyInstance(
                    Expression.class.getClassLoader(), new Class<?>[] {Expression.class}, new PartitionKeys(given)));
        }
    }

    /** Where a bean extracts the key, the partition's number stands for it. */
    static @Nullable String of(MessageHeaders headers) {
        Object key = headers.getOrDefault(HEADER, headers.get(BinderHeaders.PARTITION_HEADER));
        return key instanceof byte[] bytes
                ? Base64.getEncoder().encodeToString(bytes)
                : key == null ? null : key.toString();
    }

    @Override
    @SuppressWarnings("unchecked") // the map behind the headers, which Spring Cloud Stream changes in this way too
    public @Nullable Object invoke(Object proxy, Method method, @Nullable Object @Nullable [] arguments) {
        Object key = ReflectionUtils.invokeMethod(method, expression, arguments == null ? new Object[0] : arguments);
        if (key != null && arguments != null && arguments.length > 1 && arguments[1] instanceof Message<?> message) {
            ((Map<String, Object>) Objects.requireNonNull(
                            new DirectFieldAccessor(message.getHeaders()).getPropertyValue("headers")))
                    .put(HEADER, key);
        }
        return key;
    }
}
