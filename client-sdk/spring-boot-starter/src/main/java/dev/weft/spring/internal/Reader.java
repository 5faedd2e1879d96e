package dev.weft.spring.internal;

import dev.weft.client.WeftException;
import dev.weft.fabric.Text;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.core.MethodParameter;
import org.springframework.messaging.handler.annotation.support.MethodArgumentNotValidException;
import org.springframework.messaging.handler.invocation.HandlerMethodArgumentResolver;
import org.springframework.validation.FieldError;

/** Gives one parameter its value. All that does not depend on the message is settled when it is made. */
interface Reader {
    int MAX_CAUSE_LENGTH = 300;

    /** Throws a {@link WeftException} if the message does not fit. */
    @Nullable
    Object read(Received received);

    /** Spring's exception becomes the cause. */
    static Reader of(HandlerMethodArgumentResolver resolver, MethodParameter parameter) {
        return received -> {
            try {
                return resolver.resolveArgument(parameter, received);
            } catch (WeftException e) {
                throw e;
            } catch (Exception e) {
                String cause = describe(e);
                throw new WeftException(
                        WeftException.Reason.BAD_PAYLOAD,
                        "The message to " + Text.quoted(received.message.subject()) + " does not fit parameter "
                                + (parameter.getParameterIndex() + 1) + " ("
                                + Text.printable(cause.substring(0, Math.min(cause.length(), MAX_CAUSE_LENGTH)))
                                + "). Check what its sender writes.",
                        e);
            }
        };
    }

    /** Spring's own text for an invalid payload would put the rejected values in logs and dead letters. */
    private static String describe(Exception error) {
        if (error instanceof MethodArgumentNotValidException invalid && invalid.getBindingResult() != null) {
            return invalid.getBindingResult().getAllErrors().stream()
                    .map(each -> (each instanceof FieldError field ? field.getField() + " " : "")
                            + Objects.requireNonNullElse(each.getDefaultMessage(), each.getCode()))
                    .sorted()
                    .collect(Collectors.joining("; "));
        }
        return String.valueOf(error.getMessage());
    }
}
