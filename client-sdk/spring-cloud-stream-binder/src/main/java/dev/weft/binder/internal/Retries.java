package dev.weft.binder.internal;

import java.lang.reflect.Method;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.DirectFieldAccessor;
import org.springframework.cloud.stream.binder.AbstractBinder;
import org.springframework.cloud.stream.binder.ConsumerProperties;
import org.springframework.core.retry.RetryException;
import org.springframework.core.retry.RetryTemplate;
import org.springframework.retry.RetryContext;
import org.springframework.retry.RetryPolicy;
import org.springframework.util.ReflectionUtils;

/** A binding's retry template, which is Spring Framework's in Spring Cloud Stream 5, and Spring Retry's in 4. */
interface Retries {
    interface Attempt {
        @Nullable
        Boolean run() throws Throwable;
    }

    /** No attempt is left. The cause is the failure of the last. */
    final class Spent extends Exception {
        private static final long serialVersionUID = 1L;

        private Spent(Throwable last) {
            super(last);
        }

        Throwable last() {
            return Objects.requireNonNull(getCause());
        }
    }

    /** Whether a failure of this kind gets another attempt. */
    boolean covers(Throwable failure);

    @Nullable
    Boolean execute(Attempt attempt) throws Spent;

    static Retries of(AbstractBinder<?, ?, ?> binder, ConsumerProperties properties) {
        Method builder = builder();
        ReflectionUtils.makeAccessible(builder);
        Object template = Objects.requireNonNull(ReflectionUtils.invokeMethod(builder, binder, properties));
        return builder.getReturnType().getPackageName().startsWith("org.springframework.retry")
                ? new OfSpringRetry(template)
                : new OfFramework(template);
    }

    /** Its return type differs, so no compiled call would link with both versions. */
    static Method builder() {
        return Objects.requireNonNull(
                ReflectionUtils.findMethod(AbstractBinder.class, "buildRetryTemplate", ConsumerProperties.class));
    }

    final class OfFramework implements Retries {
        private final RetryTemplate template;

        private OfFramework(Object template) {
            this.template = (RetryTemplate) template;
        }

        @Override
        public boolean covers(Throwable failure) {
            return template.getRetryPolicy().shouldRetry(failure);
        }

        @Override
        public @Nullable Boolean execute(Attempt attempt) throws Spent {
            try {
                return template.<@Nullable Boolean>execute(attempt::run);
            } catch (RetryException e) {
                throw new Spent(e.getCause());
            }
        }
    }

    final class OfSpringRetry implements Retries {
        private final org.springframework.retry.support.RetryTemplate template;
        private final RetryPolicy policy;

        private OfSpringRetry(Object template) {
            this.template = (org.springframework.retry.support.RetryTemplate) template;
            policy = (RetryPolicy)
                    Objects.requireNonNull(new DirectFieldAccessor(template).getPropertyValue("retryPolicy"));
        }

        @Override
        public boolean covers(Throwable failure) {
            RetryContext context = policy.open(null);
            policy.registerThrowable(context, failure);
            boolean isCovered = policy.canRetry(context);
            policy.close(context);
            return isCovered;
        }

        @Override
        public @Nullable Boolean execute(Attempt attempt) throws Spent {
            try {
                return template.<@Nullable Boolean, Throwable>execute(context -> attempt.run());
            } catch (Throwable last) {
                throw new Spent(last);
            }
        }
    }
}
